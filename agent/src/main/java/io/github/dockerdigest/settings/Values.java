package io.github.dockerdigest.settings;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Reference;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Pattern;

/** Reads the kinds of value that only settings have. */
final class Values {
  private static final Pattern REGISTRY =
      Pattern.compile(
          "(?:[a-zA-Z0-9.-]+|\\[[0-9a-fA-F:]+])(?::[0-9]{1,5})?|[0-9a-fA-F.:]+/[0-9]{1,3}");

  private Values() {}

  static boolean toggle(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default -> throw wrong(text, "is neither true nor false");
    };
  }

  static int count(String text) {
    if (!text.matches("[0-9]{1,3}")) {
      throw wrong(text, "is not a whole number from 0 to 999");
    }
    return Integer.parseInt(text);
  }

  static Path path(String text) {
    if (text.isBlank() || text.startsWith("~")) {
      throw wrong(text, "is not a path; write it in full, such as /var/lib/docker-digest");
    }
    try {
      return Path.of(text);
    } catch (InvalidPathException e) {
      throw wrong(text, "is not a path in this locale; use ASCII, or set LANG=C.UTF-8");
    }
  }

  static String mirror(String text) {
    if (!text.matches(
        "none|https?://([A-Za-z0-9.-]+|\\[[0-9A-Fa-f:]+])(:[0-9]{1,5})?(/[\\w./~-]*)?")) {
      throw wrong(Reference.asTyped(text), "is not a mirror; write https://host[:port], or none");
    }
    return text;
  }

  static String registry(String text) {
    if (REGISTRY.matcher(text).matches()) {
      return text;
    }
    String host =
        text.strip()
            .replaceFirst("^[a-z]+://", "")
            .replaceFirst("^.*@", "")
            .replaceFirst("/.*", "");
    throw wrong(
        Reference.asTyped(text),
        "is not a host[:port] or a CIDR range"
            + (REGISTRY.matcher(host).matches() ? "; did you mean \"" + host + "\"?" : ""));
  }

  static String unitPrefix(String text) {
    if (!text.matches("[\\w.@:-]*")) {
      throw wrong(text, "cannot start a unit's name; use letters, digits and _.@:-");
    }
    return text;
  }

  private static Failure wrong(String text, String why) {
    return new Failure(ErrorKind.CONFIG, Text.quoted(text) + " " + why);
  }
}
