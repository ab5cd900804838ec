package io.github.dockerdigest.pin.scan;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An image reference, and the values in a file that it is put together from.
 *
 * @param parts in the order of name, tag and digest
 */
record WrittenReference(String text, List<Span> parts) {
  private static final Pattern DEFAULT =
      Pattern.compile("([\\w.:/-]*:)?\\$\\{\\w++:?-([\\w.:/@-]++)}");

  /** Reads {@code ${IMAGE:-name:tag}} and {@code name:${TAG:-tag}} as their default. */
  static WrittenReference of(Span value) {
    Matcher variable = DEFAULT.matcher(value.text());
    return variable.matches()
        ? new WrittenReference(
            requireNonNullElse(variable.group(1), "") + variable.group(2),
            List.of(value.part(variable.start(2), variable.end(2))))
        : new WrittenReference(value.text(), List.of(value));
  }

  static String withDefault(String value) {
    return of(new Span(0, value)).text();
  }

  Span last() {
    return parts.get(parts.size() - 1);
  }

  /**
   * Returns where the tag is written. Empty if it is an implied {@code latest}, or is not within
   * one value.
   */
  Optional<Span> find(@Nullable String tag) {
    if (tag == null || !Occurrence.hasTag(beforeDigest(text))) {
      return Optional.empty();
    }
    for (int i = parts.size() - 1; i >= 0; i--) {
      String part = beforeDigest(parts.get(i).text());
      if ((":" + part).endsWith(":" + tag)) {
        return Optional.of(parts.get(i).part(part.length() - tag.length(), part.length()));
      }
    }
    return Optional.empty();
  }

  private static String beforeDigest(String text) {
    return text.contains("@") ? text.substring(0, text.indexOf('@')) : text;
  }
}
