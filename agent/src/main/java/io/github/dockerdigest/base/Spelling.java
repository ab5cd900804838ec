package io.github.dockerdigest.base;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Suggests corrections for mistyped words. */
public final class Spelling {
  private Spelling() {}

  /** Returns the most similar of {@code known}, if it is similar enough for a typo. */
  public static Optional<String> nearest(String typed, Collection<String> known) {
    return known.stream()
        .filter(
            candidate ->
                distance(typed, candidate) <= Math.max(2, candidate.length() / 3)
                    || (typed.length() >= 4 && lower(candidate).contains(lower(typed))))
        .min(
            Comparator.<String>comparingInt(candidate -> distance(typed, candidate))
                .thenComparingInt(candidate -> Math.abs(candidate.length() - typed.length())));
  }

  /** Stricter than {@link #nearest}: one wrong, missing or extra letter, or two swapped ones. */
  public static boolean isTypoOf(String typed, String word) {
    boolean sameLetters =
        Arrays.equals(typed.chars().sorted().toArray(), word.chars().sorted().toArray());
    // Short names, such as api and app, and numbered ones often differ in only one character.
    return (word.length() >= 4 || sameLetters)
        && !typed.replaceAll("[0-9]", "").equals(word.replaceAll("[0-9]", ""))
        && distance(typed, word) <= (sameLetters ? 2 : 1);
  }

  /** Returns a "did you mean" suffix for an error message, or an empty string. */
  public static String suggestion(String typed, Collection<String> known) {
    return nearest(typed, known).map(word -> "; did you mean \"" + word + "\"?").orElse("");
  }

  private static int distance(String typed, String candidate) {
    String from = lower(typed);
    String to = lower(candidate);
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 1; i <= from.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= to.length(); j++) {
        int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }

  private static String lower(String word) {
    return word.toLowerCase(Locale.ROOT);
  }
}
