package io.github.dockerdigest.spec;

import java.util.Locale;

/** Whether new content needs an operator's {@code approve}. The stricter value comes last. */
public enum Approval {
  AUTO,
  MANUAL;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
