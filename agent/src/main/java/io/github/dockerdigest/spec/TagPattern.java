package io.github.dockerdigest.spec;

import io.github.dockerdigest.base.AgentException;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** The value of {@code include-tags} or {@code exclude-tags}. It must match a whole tag. */
final class TagPattern {
  /** A pattern can take exponential time, and the registry chooses the tags. */
  private static final int MAX_STEPS = 100_000;

  private final PolicyKey<String> key;
  private final Pattern pattern;

  TagPattern(PolicyKey<String> key, String text) {
    this.key = key;
    try {
      this.pattern = Pattern.compile(text);
    } catch (PatternSyntaxException e) {
      throw Values.invalid(
              text,
              "is not a regular expression (%s); write one that matches whole tags, such as '16\\..*'"
                  .formatted(e.getDescription()))
          .within(key.name());
    }
  }

  boolean matches(String tag) {
    return pattern.matcher(new CountedText(tag)).matches();
  }

  private AgentException tooSlow(String tag) {
    return Values.invalid(
            pattern.pattern(), "takes too long on the tag " + tag + "; avoid nested repetition")
        .within(key.name());
  }

  private final class CountedText implements CharSequence {
    private final String tag;
    private int steps;

    CountedText(String tag) {
      this.tag = tag;
    }

    @Override
    public char charAt(int index) {
      if (++steps > MAX_STEPS) {
        throw tooSlow(tag);
      }
      return tag.charAt(index);
    }

    @Override
    public int length() {
      return tag.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return tag.subSequence(start, end);
    }

    @Override
    public String toString() {
      return tag;
    }
  }
}
