package io.github.dockerdigest.spec;

import java.util.Locale;

/** The entry point that started a run. The names are public, as {@code by} in the history. */
public enum Caller {
  COMMAND,
  PUPPET,
  /** The agent running as a service: {@code docker-digest serve}. */
  RESIDENT;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
