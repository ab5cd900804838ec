package io.github.dockerdigest.spec;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Optional;

/**
 * One period of the {@code freeze} setting, in which nothing is updated. It includes its first and
 * its last day.
 */
public record DateRange(Moment from, Moment until) {
  private static final String EXAMPLE = "2026-12-20..2027-01-05, a list of such ranges, or none";

  /** Reads a YAML list, or ranges separated by {@code ;}. */
  static List<DateRange> parseAll(String text) {
    if (text.strip().equals("none")) {
      return List.of();
    }
    List<String> ranges =
        text.strip().startsWith("[")
            ? YamlValue.parse(text, EXAMPLE).texts("freeze")
            : List.of(text.split(";", -1));
    return ranges.stream().map(DateRange::parse).toList();
  }

  private static DateRange parse(String text) {
    String[] ends = text.split("\\.\\.| to | - ", -1);
    if (ends.length > 2) {
      throw Values.invalid(text, "is not one range of dates; write " + EXAMPLE);
    }
    DateRange range = new DateRange(Moment.parse(ends[0]), Moment.parse(ends[ends.length - 1]));
    ZoneId zone = range.zoneOr(ZoneOffset.UTC);
    if (!range.from.start(zone).isBefore(range.until.end(zone))) {
      throw Values.invalid(text, "does not end after it begins; write " + EXAMPLE);
    }
    return range;
  }

  /** The end of the period, if the period includes {@code now}. */
  public Optional<Instant> endIfActive(ZonedDateTime now) {
    ZoneId zone = zoneOr(now.getZone());
    return Optional.of(until.end(zone))
        .filter(end -> !from.start(zone).isAfter(now.toInstant()) && end.isAfter(now.toInstant()));
  }

  /** A zone at either end applies to both. */
  private ZoneId zoneOr(ZoneId hostZone) {
    return requireNonNullElse(until.zone(), requireNonNullElse(from.zone(), hostZone));
  }
}
