package io.github.dockerdigest.base;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DurationsTest {
  @ParameterizedTest
  @CsvSource({
    "0,PT0S",
    "500ms,PT0.5S",
    "30s,PT30S",
    "1h30m,PT1H30M",
    "1h 30m,PT1H30M",
    "2d,PT48H",
    "1w,PT168H"
  })
  void readsWhatPeopleWrite(String text, Duration expected) {
    assertThat(Durations.parse(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "30,such as 30s",
    "1.5h,whole numbers",
    "-1s,whole numbers",
    "5M,whole numbers",
    "'',whole numbers",
    "999999999w999999999w,over ten years"
  })
  void namesTheRemedyForAnythingElse(String text, String remedy) {
    assertThatThrownBy(() -> Durations.parse(text))
        .isInstanceOf(AgentException.class)
        .hasMessageContaining(remedy);
  }

  @Test
  void readsBackWhatItWrites() {
    new Random(1)
        .longs(500, 0, Duration.ofDays(3650).toMillis())
        .mapToObj(Duration::ofMillis)
        .forEach(
            duration ->
                assertThat(Durations.parse(Durations.format(duration))).isEqualTo(duration));
  }
}
