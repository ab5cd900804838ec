package io.github.dockerdigest.base;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ErrorCodeTest {
  @Test
  void theManualListsEveryCodeWithItsKind() throws IOException {
    assertThat(Files.readAllLines(Path.of("../docs/errors.md")))
        .filteredOn(line -> line.startsWith("| `"))
        .map(line -> line.substring(0, line.indexOf("` | ", line.indexOf("` | ") + 1)))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(ErrorCode.values())
                .map(code -> "| `%s` | `%s".formatted(code.kind(), code))
                .toList());
  }
}
