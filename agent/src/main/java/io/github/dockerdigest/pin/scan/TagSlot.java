package io.github.dockerdigest.pin.scan;

import java.util.regex.Pattern;

/**
 * The place of a tag in a file.
 *
 * @param bare whether the tag is a whole YAML or Puppet value without quotes
 */
public record TagSlot(Span span, boolean bare) {
  /** Covers the numbers and dates of YAML 1.1, YAML 1.2 and Puppet, and a little more. */
  private static final Pattern NOT_TEXT =
      Pattern.compile("\\d[\\d_eE-]*+(?:\\.[\\d_eE-]*+)?|0[xob].*");

  private static final Pattern INTEGER = Pattern.compile("[1-9]\\d*");

  /**
   * Adds quotes if a parser would change the tag, as it reads 1.30 as 1.3. An integer that follows
   * an integer keeps its type.
   */
  String spell(String tag) {
    boolean integers = INTEGER.matcher(span.text()).matches() && INTEGER.matcher(tag).matches();
    return bare && !integers && NOT_TEXT.matcher(tag).matches() ? "'" + tag + "'" : tag;
  }
}
