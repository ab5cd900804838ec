package io.github.dockerdigest.base;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The specific cause of an error. The names are public, and docs/errors.md lists them. */
public enum ErrorCode {
  INVALID_REFERENCE(ErrorKind.INVALID_REFERENCE),
  NOT_FOUND(ErrorKind.NOT_FOUND),
  UNAUTHORIZED(ErrorKind.UNAUTHORIZED),
  ACCESS_DENIED(ErrorKind.UNAUTHORIZED),
  CREDENTIAL_HELPER_FAILED(ErrorKind.UNAUTHORIZED),
  RATE_LIMITED(ErrorKind.RATE_LIMITED),
  UNREACHABLE(ErrorKind.UNREACHABLE),
  CONNECTION_LOST(ErrorKind.UNREACHABLE),
  DOWNLOAD_INTERRUPTED(ErrorKind.UNREACHABLE),
  PROXY_REFUSED(ErrorKind.UNREACHABLE),
  NOT_CACHED(ErrorKind.UNREACHABLE),
  AGENT_UNREACHABLE(ErrorKind.UNREACHABLE),
  TLS(ErrorKind.TLS),
  TLS_NOT_SUPPORTED(ErrorKind.TLS),
  INVALID_TLS_FILE(ErrorKind.TLS),
  TIMEOUT(ErrorKind.TIMEOUT),
  AGENT_TIMEOUT(ErrorKind.TIMEOUT),
  BAD_RESPONSE(ErrorKind.BAD_RESPONSE),
  RESPONSE_TRUNCATED(ErrorKind.BAD_RESPONSE),
  DIGEST_MISMATCH(ErrorKind.BAD_RESPONSE),
  INVALID_MANIFEST(ErrorKind.BAD_RESPONSE),
  LIMIT_EXCEEDED(ErrorKind.BAD_RESPONSE),
  BLOCKED_BY_POLICY(ErrorKind.BAD_RESPONSE),
  PUSH_REJECTED(ErrorKind.BAD_RESPONSE),
  NO_PLATFORM(ErrorKind.NO_PLATFORM),
  NOT_PULLABLE(ErrorKind.NOT_PULLABLE),
  IMAGE_INCOMPLETE(ErrorKind.NOT_PULLABLE),
  ENGINE(ErrorKind.ENGINE),
  UNHEALTHY(ErrorKind.UNHEALTHY),
  CONFIG(ErrorKind.CONFIG),
  INVALID_DOCKER_CONFIG(ErrorKind.CONFIG),
  INVALID_SETTING(ErrorKind.CONFIG),
  INVALID_REQUEST(ErrorKind.CONFIG),
  UNSUPPORTED_REQUEST(ErrorKind.CONFIG),
  ENVIRONMENT_MISMATCH(ErrorKind.CONFIG),
  LISTEN_FAILED(ErrorKind.CONFIG),
  SIGNALS_UNSUPPORTED(ErrorKind.CONFIG),
  WEBHOOK_SECRET_UNREADABLE(ErrorKind.CONFIG),
  STATE_DAMAGED(ErrorKind.CONFIG),
  STATE_IO_FAILED(ErrorKind.CONFIG),
  STATE_LOCKED(ErrorKind.CONFIG),
  STATE_TOO_NEW(ErrorKind.CONFIG),
  STATE_UNTRUSTED(ErrorKind.CONFIG),
  INTERNAL_ERROR(ErrorKind.CONFIG),
  ;

  private final ErrorKind kind;

  ErrorCode(ErrorKind kind) {
    this.kind = kind;
  }

  public ErrorKind kind() {
    return kind;
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
