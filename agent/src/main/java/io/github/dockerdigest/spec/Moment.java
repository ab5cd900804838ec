package io.github.dockerdigest.spec;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.base.Durations;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A date as people type it, perhaps with a time and a time zone.
 *
 * @param time null for the whole day
 * @param zone null for the host's time zone
 */
public record Moment(LocalDate date, @Nullable LocalTime time, @Nullable ZoneId zone) {
  private static final String EXAMPLES =
      "write 2027-01-05, '2027-01-05 08:00' or '2027-01-05 08:00 Europe/Berlin'";
  private static final Pattern DAY_OR_MONTH_FIRST =
      Pattern.compile("[0-9]{1,2}[-/.][0-9]{1,2}\\b.*");
  private static final Pattern HOURS_OR_OFFSET = Pattern.compile(".* [0-9]{1,2}:[0-9]{2}-[0-9:]+");
  private static final DateTimeFormatter FORMAT =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .appendPattern(
              "[uuuu-M-d][uuuu/M/d][d MMMM uuuu][d MMM uuuu][MMMM d[,] uuuu][MMM d[,] uuuu]")
          .appendPattern("[['T'][ ]H:mm[:ss[.SSS]]][[ ]XXX][[ ]X][ VV]")
          .toFormatter(Locale.ENGLISH)
          .withResolverStyle(ResolverStyle.STRICT);

  public static Moment parse(String text) {
    String typed = text.strip().replaceAll("\\h+", " ");
    if (DAY_OR_MONTH_FIRST.matcher(typed).matches()) {
      throw Values.invalid(
          text, "is ambiguous, as the day or the month may come first; " + EXAMPLES);
    }
    if (HOURS_OR_OFFSET.matcher(typed).matches()) {
      throw Values.invalid(
          text,
          "is ambiguous, as it may end in a time or a zone; give each time its date, or put a space"
              + " before the zone");
    }
    try {
      TemporalAccessor parsed = FORMAT.parse(typed);
      LocalDate date = LocalDate.from(parsed);
      if (date.getYear() >= 1970 && date.getYear() <= 9999) {
        return new Moment(
            date, parsed.query(TemporalQueries.localTime()), parsed.query(TemporalQueries.zone()));
      }
    } catch (DateTimeException invalid) {
      // The parser's message gives only a position.
    }
    throw Values.invalid(text, "is not a date; " + EXAMPLES);
  }

  /** Reads a date, or a duration from {@code now} such as {@code 3d}. Throws if it has passed. */
  public static Instant parseDeadline(String text, ZonedDateTime now) {
    Instant end =
        text.strip().matches("[0-9]{1,3}|[0-9]+[a-z][0-9a-z ]*")
            ? now.toInstant().plus(Durations.parse(text.strip())).truncatedTo(ChronoUnit.SECONDS)
            : parse(text).end(now.getZone());
    if (!end.isAfter(now.toInstant())) {
      throw Values.invalid(
          text, "is not in the future; write a later date, or a duration such as 3d");
    }
    return end;
  }

  Instant start(ZoneId hostZone) {
    return date.atTime(requireNonNullElse(time, LocalTime.MIDNIGHT))
        .atZone(requireNonNullElse(zone, hostZone))
        .toInstant();
  }

  /**
   * A date without a time ends at the next midnight. If the end of daylight saving time repeats the
   * time, the later instant is used.
   */
  Instant end(ZoneId hostZone) {
    LocalDateTime end = time == null ? date.plusDays(1).atStartOfDay() : date.atTime(time);
    return end.atZone(requireNonNullElse(zone, hostZone)).withLaterOffsetAtOverlap().toInstant();
  }
}
