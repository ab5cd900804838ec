package io.github.dockerdigest.pin.scan;

import java.util.regex.Pattern;

/**
 * The place of a tag in a file.
 *
 * @param unquoted whether the tag is a whole YAML or Puppet value without quotes
 */
public record TagSlot(Span span, boolean unquoted) {
  /** Covers the numbers and dates of YAML 1.1, YAML 1.2 and Puppet, and a little more. */
  private static final Pattern NOT_TEXT =
      Pattern.compile("\\d[\\d_eE-]*+(?:\\.[\\d_eE-]*+)?|0[xob].*");

  private static final Pattern INTEGER = Pattern.compile("[1-9]\\d*");

  /**
   * Returns the text to write for a new tag. It is quoted if a parser would otherwise read it as a
   * number, such as 1.30 as 1.3. An integer that replaces an integer stays unquoted.
   */
  String spell(String tag) {
    boolean integers = INTEGER.matcher(span.text()).matches() && INTEGER.matcher(tag).matches();
    return unquoted && !integers && NOT_TEXT.matcher(tag).matches() ? "'" + tag + "'" : tag;
  }
}
