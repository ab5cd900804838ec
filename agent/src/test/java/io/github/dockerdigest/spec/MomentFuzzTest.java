package io.github.dockerdigest.spec;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.fuzz.FuzzTest;
import java.time.ZonedDateTime;
import java.util.List;

class MomentFuzzTest extends FuzzTest {
  private static final ZonedDateTime NOW = ZonedDateTime.parse("2026-12-31T12:00Z");

  @Override
  protected List<byte[]> examples() {
    return texts(
        "2027-01-05",
        "5 Jan 2027 08:30 Europe/Berlin",
        "2027-01-05T08:30:15+02:00",
        "3d",
        "[2026-12-20..2027-01-05, 2027-02-01]");
  }

  @Override
  protected boolean check(byte[] input) {
    boolean deadline =
        checkIfPresent(
            accepted(() -> Moment.parseDeadline(text(input), NOW)),
            end -> assertThat(end).isAfter(NOW.toInstant()));
    boolean ranges =
        checkIfPresent(
            accepted(() -> DateRange.parseAll(text(input))),
            all ->
                assertThat(all.stream().flatMap(range -> range.endIfActive(NOW).stream()))
                    .allMatch(NOW.toInstant()::isBefore));
    return deadline || ranges;
  }
}
