package io.github.dockerdigest.plan;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Why an image has its status. The names are public. */
public enum Reason {
  SAME_DIGEST,
  SAME_CONTENT,
  PINNED,
  NEW_CONTENT,
  MIN_AGE,
  WINDOW,
  QUARANTINED,
  /** A Puppet resource says {@code ensure => present} or {@code absent}. */
  DECLARED;

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
