package io.github.dockerdigest.pin;

import java.util.regex.Pattern;

/**
 * Text that an image's publisher chose. CI services and trackers obey words in commit messages and
 * logs, such as {@code [skip ci]} or {@code Fixes #1}, so only a plain word is repeated.
 */
final class ImageText {
  private static final Pattern WORD = Pattern.compile("[A-Za-z0-9][\\w.+~-]{0,63}");

  /** Jira's keys, GitHub's GH-1, and the skip markers that need no brackets. */
  private static final Pattern KEYWORD =
      Pattern.compile("[A-Z][A-Z0-9_]+-\\d|(?i:gh-\\d|(?:skip|no)[._-]?ci|ci[._-]?skip)");

  private ImageText() {}

  static boolean isInert(String text) {
    return WORD.matcher(text).matches() && !KEYWORD.matcher(text).find();
  }

  /** Azure Pipelines, GitHub Actions and TeamCity take {@code ##name[} in a log for a command. */
  static String withoutLogCommands(String line) {
    return line.replaceAll("#(?=#\\w*\\[)", "# ");
  }
}
