package io.github.dockerdigest.base;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class SubprocessTest {
  @Test
  void aProgramThatNeverReadsItsInputMeetsTheDeadline() {
    assertThatThrownBy(
            () ->
                Subprocess.run(
                    List.of("/bin/sh", "-c", "sleep 20"),
                    new Environment(Map.of("PATH", "/usr/bin:/bin")),
                    "x".repeat(1 << 20),
                    Deadline.after(Duration.ofMillis(100))))
        .isInstanceOf(TimeoutException.class);
  }
}
