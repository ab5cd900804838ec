package io.github.dockerdigest.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.ZonedDateTime;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WindowTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          always                              | 2026-06-06T12:00Z | true
          Mon-Fri 02:00-04:00 Europe/Berlin   | 2026-06-01T00:00Z | true
          Mon-Fri 02:00-04:00 Europe/Berlin   | 2026-06-01T02:00Z | false
          Mon-Fri 02:00-04:00 Europe/Berlin   | 2026-06-06T00:30Z | false
          Mon-Fri 02:00-04:00 Europe/Berlin   | 2026-12-01T02:30Z | true
          2:00 - 4:00                         | 2026-06-01T03:00Z | true
          02:00-04:00 +05:30                  | 2026-06-01T21:00Z | true
          Sat, sunday                         | 2026-06-07T23:59Z | true
          Sat,Sun Asia/Tokyo                  | 2026-06-07T15:00Z | false
          Sat UTC                             | 2026-06-06T15:00Z | true
          Fri-Mon 22:00-24:00                 | 2026-06-07T23:59Z | true
          Mon 01:00-02:00; Tue 03:00-04:00    | 2026-06-02T03:00Z | true
          # Past midnight, a span belongs to the day on which it starts.
          Fri 22:00-02:00                     | 2026-06-06T01:59Z | true
          Fri 22:00-02:00                     | 2026-06-05T01:00Z | false
          Fri 22:00-02:00                     | 2026-06-06T22:30Z | false
          # On 29 March, Berlin's clocks jump from 02:00 to 03:00, at 01:00 UTC.
          02:00-04:00 Europe/Berlin           | 2026-03-29T00:59Z | false
          02:00-04:00 Europe/Berlin           | 2026-03-29T01:00Z | true
          02:00-04:00 Europe/Berlin           | 2026-03-29T02:00Z | false
          02:00-02:30 Europe/Berlin           | 2026-03-29T01:15Z | true
          02:00-02:30 Europe/Berlin           | 2026-03-29T01:30Z | false
          Sat 23:00-03:30 Europe/Berlin       | 2026-03-29T01:29Z | true
          Sat 23:00-03:30 Europe/Berlin       | 2026-03-29T01:30Z | false
          # On 25 October they go back from 03:00 to 02:00, at 01:00 UTC.
          02:00-02:30 Europe/Berlin           | 2026-10-25T00:15Z | true
          02:00-02:30 Europe/Berlin           | 2026-10-25T00:45Z | false
          02:00-02:30 Europe/Berlin           | 2026-10-25T01:15Z | true
          02:00-04:00 Europe/Berlin           | 2026-10-25T02:59Z | true
          02:00-04:00 Europe/Berlin           | 2026-10-25T03:00Z | false
          """)
  void opensByTheClockOnTheWall(String window, ZonedDateTime now, boolean open) {
    assertThat(Window.parse(window).isOpenAt(now)).isEqualTo(open);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Mo-Fr 02:00-04:00          | is none of Mon, Tue
          02:00-25:00                | "25:00" is not a time
          2-4                        | "2" is not a time
          02:00-02:00                | end at another time
          02:00-04:00 Europe/Berlim  | did you mean "Europe/Berlin"
          02:00-04:00 berlin         | did you mean "Europe/Berlin"
          02:00                      | write days, then times
          02:00-04:00;               | write days, then times
          UTC                        | is none of Mon, Tue
          """)
  void namesWhatIsWrong(String window, String cause) {
    assertThatThrownBy(() -> Window.parse(window))
        .hasMessageContaining(cause)
        .hasMessageContaining("An example is");
  }
}
