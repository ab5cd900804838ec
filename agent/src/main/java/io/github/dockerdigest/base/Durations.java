package io.github.dockerdigest.base;

import java.time.Duration;
import java.util.EnumSet;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses and formats durations such as {@code 500ms}, {@code 30s}, {@code 1h30m} and {@code 7d}.
 */
public final class Durations {
  private static final Pattern PART = Pattern.compile("([0-9]{1,9})(ms|[smhdw]) ?");
  private static final Duration LONGEST = Duration.ofDays(3650);

  private enum Unit {
    W(604_800_000),
    D(86_400_000),
    H(3_600_000),
    M(60_000),
    S(1_000),
    MS(1);

    private final long millis;

    Unit(long millis) {
      this.millis = millis;
    }
  }

  private Durations() {}

  public static Duration parse(String text) {
    if (text.equals("0")) {
      return Duration.ZERO;
    }
    Duration total = Duration.ZERO;
    Matcher part = PART.matcher(text);
    int end = 0;
    while (part.region(end, text.length()).lookingAt() && total.compareTo(LONGEST) <= 0) {
      long unit = Unit.valueOf(part.group(2).toUpperCase(Locale.ROOT)).millis;
      total = total.plusMillis(Long.parseLong(part.group(1)) * unit);
      end = part.end();
    }
    if (total.compareTo(LONGEST) > 0) {
      throw new AgentException(
          ErrorCode.INVALID_DURATION,
          Text.quoted(text) + " is over ten years; use a shorter duration");
    }
    if (end == 0 || end < text.length()) {
      throw new AgentException(
          ErrorCode.INVALID_DURATION, Text.quoted(text) + " is not a duration; " + hint(text));
    }
    return total;
  }

  /** For timeouts, which must not be zero. */
  public static Duration parsePositive(String text) {
    Duration duration = parse(text);
    if (duration.isZero()) {
      throw new AgentException(
          ErrorCode.INVALID_DURATION, Text.quoted(text) + " is zero; use a duration such as 30s");
    }
    return duration;
  }

  public static String format(Duration duration) {
    StringBuilder text = new StringBuilder();
    long left = duration.toMillis();
    for (Unit unit : EnumSet.range(Unit.D, Unit.MS)) {
      if (left >= unit.millis) {
        text.append(left / unit.millis).append(unit.name().toLowerCase(Locale.ROOT));
        left %= unit.millis;
      }
    }
    return text.isEmpty() ? "0s" : text.toString();
  }

  private static String hint(String text) {
    return text.matches("[0-9]{1,9}")
        ? "add a unit, such as " + text + "s or " + text + "m"
        : "write whole numbers with ms, s, m, h, d or w, such as 30s or 1h30m";
  }
}
