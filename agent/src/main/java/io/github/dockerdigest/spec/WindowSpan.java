package io.github.dockerdigest.spec;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Spelling;
import io.github.dockerdigest.base.Text;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.zone.ZoneOffsetTransition;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One part of a maintenance {@link Window}: {@code [days] [HH:MM-HH:MM] [zone]}, in wall-clock
 * time. A span that passes midnight belongs to the day on which it starts.
 */
record WindowSpan(Set<DayOfWeek> days, LocalTime start, Duration length, @Nullable ZoneId zone) {
  private static final Pattern FORM =
      Pattern.compile(
          "(?<days>[A-Za-z]++(?: ?[,-] ?[A-Za-z]++)*+)?? ?"
              + "(?:(?<from>[0-9:]++) ?- ?(?<to>[0-9:]++))?(?: (?<zone>[A-Za-z+-]\\S*+))?");
  private static final Pattern TIME = Pattern.compile("([01]?[0-9]|2[0-3]):([0-5][0-9])|24:00");
  private static final Duration DAY = Duration.ofDays(1);
  private static final int LONGEST_TEXT = 200;

  static WindowSpan parse(String text) {
    String normalized = text.strip().replaceAll("\\s+", " ");
    Matcher form = FORM.matcher(normalized);
    if (normalized.isEmpty() || normalized.length() > LONGEST_TEXT || !form.matches()) {
      throw invalid("write days, then times, then a time zone; days or times may be left out");
    }
    Duration from = form.group("from") == null ? Duration.ZERO : time(form.group("from"));
    Duration to = form.group("to") == null ? DAY : time(form.group("to"));
    Duration length = to.compareTo(from) > 0 ? to.minus(from) : to.plus(DAY).minus(from);
    if (from.equals(to) || from.equals(DAY)) {
      throw invalid(
          "it must start before 24:00 and end at another time; a whole day is 00:00-24:00");
    }
    return new WindowSpan(
        form.group("days") == null ? EnumSet.allOf(DayOfWeek.class) : days(form.group("days")),
        LocalTime.MIDNIGHT.plus(from),
        length,
        form.group("zone") == null ? null : zone(form.group("zone")));
  }

  boolean contains(ZonedDateTime now) {
    ZonedDateTime here = zone == null ? now : now.withZoneSameInstant(zone);
    return Stream.of(here.toLocalDate(), here.toLocalDate().minusDays(1))
        .filter(day -> days.contains(day.getDayOfWeek()))
        .anyMatch(day -> contains(day.atTime(start), here));
  }

  Stream<Instant> openingsAfter(ZonedDateTime now) {
    ZonedDateTime here = zone == null ? now : now.withZoneSameInstant(zone);
    return here.toLocalDate()
        .datesUntil(here.toLocalDate().plusDays(8))
        .filter(day -> days.contains(day.getDayOfWeek()))
        .map(day -> day.atTime(start).atZone(here.getZone()).toInstant())
        .filter(now.toInstant()::isBefore);
  }

  private boolean contains(LocalDateTime opening, ZonedDateTime now) {
    // If daylight saving time skips the whole span, the span opens right after the change.
    ZoneOffsetTransition jump = now.getZone().getRules().getTransition(opening);
    boolean skipped =
        jump != null && jump.isGap() && !opening.plus(length).isAfter(jump.getDateTimeAfter());
    LocalDateTime from = jump != null && skipped ? opening.plus(jump.getDuration()) : opening;
    LocalDateTime wall = now.toLocalDateTime();
    return !wall.isBefore(from) && wall.isBefore(from.plus(length));
  }

  private static Duration time(String text) {
    Matcher time = TIME.matcher(text);
    if (!time.matches()) {
      throw invalid(Text.quoted(text) + " is not a time from 00:00 to 24:00");
    }
    return time.group(1) == null
        ? DAY
        : Duration.ofHours(Long.parseLong(time.group(1)))
            .plusMinutes(Long.parseLong(time.group(2)));
  }

  private static Set<DayOfWeek> days(String text) {
    Set<DayOfWeek> days = EnumSet.noneOf(DayOfWeek.class);
    for (String range : text.replace(" ", "").split(",", -1)) {
      String[] ends = range.split("-", 2);
      DayOfWeek last = day(ends[ends.length - 1]);
      for (DayOfWeek day = day(ends[0]); day != last; day = day.plus(1)) {
        days.add(day);
      }
      days.add(last);
    }
    return days;
  }

  private static DayOfWeek day(String name) {
    return Arrays.stream(DayOfWeek.values())
        .filter(day -> name.length() >= 3 && day.name().startsWith(name.toUpperCase(Locale.ROOT)))
        .findFirst()
        .orElseThrow(
            () -> invalid(Text.quoted(name) + " is none of Mon, Tue, Wed, Thu, Fri, Sat and Sun"));
  }

  private static ZoneId zone(String name) {
    try {
      return ZoneId.of(name);
    } catch (DateTimeException e) {
      throw invalid(
          Text.quoted(name)
              + " is not a time zone"
              + Spelling.suggestion(name, new TreeSet<>(ZoneId.getAvailableZoneIds())));
    }
  }

  private static AgentException invalid(String why) {
    return new AgentException(ErrorCode.INVALID_VALUE, why);
  }
}
