package io.github.dockerdigest.spec;

import java.util.Locale;

/** What the resident agent does about a real change. */
public enum Action {
  REPORT,
  PULL,
  RESTART;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
