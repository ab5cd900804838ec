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
    Stream<String> listed =
        Files.readAllLines(Path.of("../docs/errors.md")).stream()
            .filter(line -> line.startsWith("| `"))
            .map(line -> line.replace("`", "").split(" ?\\| ?", -1))
            .flatMap(
                cells -> Stream.of(cells[3].split(", ", -1)).map(code -> cells[1] + " " + code));

    assertThat(listed)
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(ErrorCode.values()).map(code -> code.kind() + " " + code).toList());
  }
}
