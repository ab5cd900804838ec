package io.github.dockerdigest.spec;

import java.util.Locale;

/** What the resident agent ({@code docker-digest serve}) does if a tag has new content. */
public enum Action {
  REPORT,
  PULL,
  RESTART;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
