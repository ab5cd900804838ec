package io.github.dockerdigest.spec;

import io.github.dockerdigest.base.AgentException;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** The value of {@code include-tags} or {@code exclude-tags}. It must match a whole tag. */
final class TagPattern {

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
    return pattern.matcher(new CountedText(tag, () -> tooSlow(tag))).matches();
  }

  private AgentException tooSlow(String tag) {
    return Values.invalid(
            pattern.pattern(), "takes too long on the tag " + tag + "; avoid nested repetition")
        .within(key.name());
  }
}
