package io.github.dockerdigest.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.dockerdigest.base.AgentException;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MomentTest {
  private static final ZonedDateTime NOW =
      ZonedDateTime.parse("2026-12-31T12:00+01:00[Europe/Berlin]");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2027-01-05                        | 2027-01-05T23:00:00Z
          2027/1/5                          | 2027-01-05T23:00:00Z
          5 Jan 2027                        | 2027-01-05T23:00:00Z
          january 5, 2027                   | 2027-01-05T23:00:00Z
          2027-01-05 UTC                    | 2027-01-06T00:00:00Z
          2027-01-05  8:30                  | 2027-01-05T07:30:00Z
          2027-01-05T08:30:15Z              | 2027-01-05T08:30:15Z
          2027-01-05 08:30 +02:00           | 2027-01-05T06:30:00Z
          2027-01-05 08:30+0200             | 2027-01-05T06:30:00Z
          2027-01-05 08:30 America/New_York | 2027-01-05T13:30:00Z
          2027-10-31 02:30                  | 2027-10-31T01:30:00Z
          3d                                | 2027-01-03T11:00:00Z
          1h30m                             | 2026-12-31T12:30:00Z
          """)
  void aDeadlineIsReadAsPeopleTypeIt(String text, Instant expected) {
    assertThat(Moment.parseDeadline(text, NOW)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          01/05/2027           | is ambiguous
          5.1.27               | is ambiguous
          2027-01-05 8:00-10:00 | is ambiguous
          2027-02-30           | is not a date
          2027-01-05 08:00 CST | is not a date
          2027-01-05 25:00     | is not a date
          tomorrow             | is not a date
          3                    | add a unit
          2026-01-05           | is not in the future
          0s                   | is not in the future
          """)
  void anUnclearOrPastDateIsRefused(String text, String cause) {
    assertThatThrownBy(() -> Moment.parseDeadline(text, NOW))
        .isInstanceOf(AgentException.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2026-12-20..2027-01-05       | 2027-01-05T23:00:00Z
          2026-12-20 to 2026-12-31 UTC | 2027-01-01T00:00:00Z
          [2026-11-27, 2026-12-31]     | 2026-12-31T23:00:00Z
          2026-12-31 13:00..2027-01-02 |
          2026-12-31 11:45..2026-12-31 12:15 CET | 2026-12-31T11:15:00Z
          none                         |
          """)
  void aFreezeIncludesItsLastDay(String text, Instant end) {
    assertThat(
            DateRange.parseAll(text).stream()
                .flatMap(range -> range.endIfActive(NOW).stream())
                .findFirst())
        .isEqualTo(Optional.ofNullable(end));
  }

  @Test
  void aRangeThatEndsBeforeItBeginsIsRefused() {
    assertThatThrownBy(() -> DateRange.parseAll("2026-12-20..2026-01-05"))
        .hasMessageContaining("does not end after it begins");
  }
}
