package io.github.dockerdigest.engine;

import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A version of the Engine API, such as 1.44. */
public record ApiVersion(int major, int minor) {
  private static final Pattern FORM = Pattern.compile("([0-9]{1,4})\\.([0-9]{1,4})");

  static Optional<ApiVersion> parse(@Nullable String text) {
    Matcher form = FORM.matcher(requireNonNullElse(text, ""));
    return form.matches()
        ? Optional.of(
            new ApiVersion(Integer.parseInt(form.group(1)), Integer.parseInt(form.group(2))))
        : Optional.empty();
  }

  /** Whether this is version 1.{@code minimum} or later. */
  public boolean atLeast(int minimum) {
    return major > 1 || minor >= minimum;
  }

  @Override
  public String toString() {
    return major + "." + minor;
  }
}
