package io.github.dockerdigest.pin;

import io.github.dockerdigest.pin.scan.SourceFile;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A unified diff with no context: the lines around an image reference may hold secrets, and CI
 * keeps logs.
 */
final class Diff {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\t]]");

  private Diff() {}

  /** An edit never adds or removes a line. */
  static List<String> of(ScannedFile scanned, SourceFile after) {
    String name = scanned.file().name();
    SourceFile before = scanned.source();
    List<String> lines = new ArrayList<>(List.of("--- " + name, "+++ " + name));
    for (int number = 1; number <= before.lineCount(); number++) {
      String old = before.line(number).text();
      String edited = after.line(number).text();
      if (!old.equals(edited)) {
        lines.addAll(List.of("@@ -" + number + " +" + number + " @@", "-" + old, "+" + edited));
      }
    }
    lines.replaceAll(line -> CONTROL.matcher(line).replaceAll("?"));
    return lines;
  }
}
