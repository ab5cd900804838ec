package io.github.dockerdigest.spec;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Spelling;
import io.github.dockerdigest.base.Text;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Parsers for simple values of policy keys and settings. */
public final class Values {
  private Values() {}

  public static boolean parseBoolean(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default -> throw invalid(text, "is neither true nor false");
    };
  }

  public static int parseCount(String text) {
    if (!text.matches("[0-9]{1,3}")) {
      throw invalid(text, "is not a whole number from 0 to 999");
    }
    return Integer.parseInt(text);
  }

  public static int parsePositiveCount(String text) {
    if (!text.matches("[1-9][0-9]{0,2}")) {
      throw invalid(text, "is not a whole number from 1 to 999");
    }
    return Integer.parseInt(text);
  }

  /** Reads the constant whose {@code toString} is {@code text}. */
  public static <E extends Enum<E>> E parseChoice(Class<E> type, String text) {
    List<String> names = Stream.of(type.getEnumConstants()).map(E::toString).toList();
    if (!names.contains(text)) {
      String choices =
          String.join(", ", names.subList(0, names.size() - 1))
              + " and "
              + names.get(names.size() - 1);
      throw invalid(text, "is none of " + choices + Spelling.suggestion(text, names));
    }
    return type.getEnumConstants()[names.indexOf(text)];
  }

  static String parseUnitPrefix(String text) {
    if (!text.matches("[\\w.@:-]*")) {
      throw invalid(text, "cannot start a unit's name; use letters, digits and _.@:-");
    }
    return text;
  }

  public static AgentException invalid(String text, String why) {
    return new AgentException(ErrorCode.INVALID_VALUE, Text.quoted(text) + " " + why);
  }
}
