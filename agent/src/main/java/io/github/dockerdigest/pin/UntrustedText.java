package io.github.dockerdigest.pin;

import java.util.regex.Pattern;

/**
 * Filters text that an image's publisher controls. CI services and issue trackers act on words in
 * commit messages and logs, such as {@code [skip ci]} or {@code Fixes #1}, so only a single plain
 * word is printed.
 */
final class UntrustedText {
  private static final Pattern WORD = Pattern.compile("[A-Za-z0-9][\\w.+~-]{0,63}");

  /** Jira's keys, GitHub's GH-1, and the skip markers that need no brackets. */
  private static final Pattern KEYWORD =
      Pattern.compile("[A-Z][A-Z0-9_]+-\\d|(?i:gh-\\d|(?:skip|no)[._-]?ci|ci[._-]?skip)");

  private UntrustedText() {}

  static boolean isSafe(String text) {
    return WORD.matcher(text).matches() && !KEYWORD.matcher(text).find();
  }

  /** Azure Pipelines, GitHub Actions and TeamCity treat {@code ##name[} in a log as a command. */
  static String withoutLogCommands(String line) {
    return line.replaceAll("#(?=#\\w*\\[)", "# ");
  }
}
