package io.github.dockerdigest.base;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SubprocessTest {
  @TempDir Path directory;

  @Test
  void aProgramWhoseChildNeverReadsItsInputEndsAtTheDeadline() {
    Path survived = directory.resolve("survived");

    assertThatThrownBy(
            () ->
                Subprocess.run(
                    List.of("/bin/sh", "-c", "(sleep 20; touch \"$0\"); true", survived.toString()),
                    new Environment(Map.of("PATH", "/usr/bin:/bin")),
                    "x".repeat(1 << 20),
                    Deadline.after(Duration.ofMillis(100))))
        .isInstanceOf(TimeoutException.class);

    assertThat(survived).doesNotExist();
  }
}
