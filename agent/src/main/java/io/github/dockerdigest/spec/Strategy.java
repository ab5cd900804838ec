package io.github.dockerdigest.spec;

import java.util.Locale;

/** The order in which an update stops a container and starts its replacement. */
public enum Strategy {
  STOP_FIRST,
  START_FIRST;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
