package io.github.dockerdigest.plan;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/**
 * The result of comparing a host's image with the registry. The names are public; {@code
 * docs/cli.md} defines them.
 */
public enum Status {
  CURRENT,
  OUTDATED,
  MISSING,
  HELD,
  LOCAL,
  UNKNOWN;

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
