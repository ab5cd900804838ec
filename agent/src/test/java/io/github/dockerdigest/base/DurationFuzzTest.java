package io.github.dockerdigest.base;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.fuzz.FuzzTest;
import java.time.Duration;
import java.util.List;

class DurationFuzzTest extends FuzzTest {

  @Override
  protected List<byte[]> examples() {
    return texts("0", "500ms", "1h 30m", "2w3d4s", "3650d");
  }

  @Override
  protected List<byte[]> invalidExamples() {
    return texts("999999999w");
  }

  @Override
  protected boolean check(byte[] input) {
    return checkIfPresent(
        accepted(() -> Durations.parse(text(input))),
        duration -> {
          assertThat(duration).isBetween(Duration.ZERO, Duration.ofDays(3650));
          assertThat(Durations.parse(Durations.format(duration))).isEqualTo(duration);
        });
  }
}
