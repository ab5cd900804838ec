package io.github.dockerdigest.base;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/**
 * The broad category of an {@link ErrorCode}. The names are public: they appear in JSON output and
 * in the Puppet fact.
 */
public enum ErrorKind {
  INVALID_REFERENCE,
  NOT_FOUND,
  UNAUTHORIZED,
  RATE_LIMITED,
  UNREACHABLE,
  TLS,
  TIMEOUT,
  BAD_RESPONSE,
  NO_PLATFORM,
  NOT_PULLABLE,
  ENGINE,
  UNHEALTHY,
  HOOK,
  UNVERIFIED,
  CONFIG;

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
