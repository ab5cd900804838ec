package io.github.dockerdigest.base;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Detects tabs and Unicode spaces in places where YAML needs plain spaces. A YAML parser reports
 * only the syntax error that results, often on another line.
 */
public final class StraySpace {
  private static final Pattern TAB_INDENT = Pattern.compile("[ -]*+\\t\\s*+[^#\\s]");
  private static final String LOOKALIKE = "[\\p{Z}\\p{Cf}&&[^ \\ufeff]]";

  /** In the indentation, or just after or before a key's colon. */
  private static final Pattern AROUND_KEY =
      Pattern.compile(
          "[ \\t-]*+(?:[\\w\"'.:/@-]++(?:(?<=:)|(?=" + LOOKALIKE + ":)))?(" + LOOKALIKE + ")");

  private StraySpace() {}

  /**
   * Returns an error message if the indentation or the key has a no-break space or a similar
   * character.
   */
  public static Optional<String> lookalikeIn(String line) {
    Matcher stray = AROUND_KEY.matcher(line);
    if (!stray.lookingAt()) {
      return Optional.empty();
    }
    int character = stray.group(1).codePointAt(0);
    return Optional.of(
        "column %d has %s (U+%04X); YAML needs plain spaces, so type that part again"
            .formatted(
                stray.start(1) + 1,
                character == '\u00a0' ? "a no-break space" : "an invisible character",
                character));
  }

  /** Like {@link #lookalikeIn}, but also reports a tab in the indentation. */
  public static Optional<String> in(String line) {
    return TAB_INDENT.matcher(line).lookingAt()
        ? Optional.of("YAML allows no tab here; use spaces")
        : lookalikeIn(line);
  }
}
