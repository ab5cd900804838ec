package io.github.dockerdigest.spec;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.fuzz.FuzzTest;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.stream.Stream;

class WindowFuzzTest extends FuzzTest {
  private static final ZonedDateTime MONDAY = ZonedDateTime.parse("2026-01-05T00:00Z");
  private static final int MINUTES_IN_A_WEEK = 7 * 24 * 60;

  @Override
  protected List<byte[]> examples() {
    return texts(
        "always",
        "Mon-Fri 02:00-04:00 Europe/Berlin",
        "sat, sunday; 23:00 - 1:00 +05:30",
        "Fri-Mon 0:00-24:00 UTC");
  }

  @Override
  protected boolean check(byte[] input) {
    return checkIfPresent(
        accepted(() -> Window.parse(text(input))),
        window -> {
          assertThat(Window.parse(window.toString())).isEqualTo(window);
          assertThat(
                  Stream.iterate(MONDAY, time -> time.plusMinutes(1))
                      .limit(MINUTES_IN_A_WEEK)
                      .anyMatch(window::isOpenAt))
              .as("it opens at some time")
              .isTrue();
        });
  }
}
