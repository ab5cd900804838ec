package io.github.dockerdigest.pin.scan;

import java.util.regex.Pattern;

/**
 * Masks the actions (embedded code) of Go, Jinja, ERB and EPP templates without changing any
 * offset.
 */
final class Templates {
  private static final String ACTION =
      "(?s:\\{\\{-? */\\*.{0,4000}?\\*/ *-?}})|\\{\\{.{0,1000}?}}|\\{%.{0,1000}?%}|<%.{0,1000}?%>";

  /**
   * Consumes an unclosed {@code <%} or other opening delimiter, and the 1,000 characters that
   * {@link #ACTION} has just searched. Otherwise each delimiter among them would repeat that
   * search.
   */
  private static final String UNCLOSED = "((?:\\{\\{|\\{%|<%).{1000})";

  private static final Pattern ACTIONS = Pattern.compile(ACTION + "|" + UNCLOSED);
  private static final Pattern LINE_OF_ACTIONS = Pattern.compile("(?m)^[ \\t\\x00]++$");

  private Templates() {}

  static boolean areIn(String text) {
    return text.contains("{{") || text.contains("{%") || text.contains("<%");
  }

  /** A line of nothing but actions becomes blank. Any other action becomes a run of {@code $}. */
  static String masked(String text) {
    if (!areIn(text)) {
      return text;
    }
    String hidden =
        ACTIONS
            .matcher(text)
            .replaceAll(
                found ->
                    found.group(1) != null ? "$1" : found.group().replaceAll("[^\\r\\n]", "\0"));
    return LINE_OF_ACTIONS
        .matcher(hidden)
        .replaceAll(line -> " ".repeat(line.group().length()))
        .replace('\0', '$');
  }
}
