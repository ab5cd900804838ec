package io.github.dockerdigest.spec;

import java.util.Locale;

/**
 * Whether an update waits for an operator to run {@code docker-digest approve}. The order matters:
 * if labels disagree, the later constant wins.
 */
public enum Approval {
  AUTO,
  MANUAL;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
