package io.github.dockerdigest.registry;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A WWW-Authenticate challenge. Its scope is ignored, because some registries send a placeholder.
 * See https://www.rfc-editor.org/rfc/rfc9110#section-11.6.1
 */
record Challenge(boolean bearer, String realm, String service) {
  /** Matches a scheme or a parameter. A quoted value may contain commas. */
  private static final Pattern ITEM =
      Pattern.compile(
          "([^\\s,=\"]++)(?:\\s*+=\\s*+(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"|([^\\s,]*+)))?");

  /** The best challenge in {@code WWW-Authenticate} headers: Bearer, or else Basic. */
  static Optional<Challenge> best(List<String> headers) {
    Map<String, Map<String, String>> schemes = new HashMap<>();
    Map<String, String> parameters = new HashMap<>();
    for (Matcher item = ITEM.matcher(String.join(",", headers)); item.find(); ) {
      String name = item.group(1).toLowerCase(Locale.ROOT);
      if (item.group(2) != null) {
        parameters.put(name, item.group(2).replaceAll("\\\\(.)", "$1"));
      } else if (item.group(3) != null) {
        parameters.put(name, item.group(3));
      } else {
        parameters = new HashMap<>();
        schemes.putIfAbsent(name, parameters);
      }
    }
    Map<String, String> bearer = schemes.get("bearer");
    if (bearer != null && bearer.containsKey("realm")) {
      return Optional.of(
          new Challenge(true, bearer.get("realm"), bearer.getOrDefault("service", "")));
    }
    return schemes.containsKey("basic")
        ? Optional.of(new Challenge(false, "", ""))
        : Optional.empty();
  }
}
