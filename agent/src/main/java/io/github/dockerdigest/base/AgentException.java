package io.github.dockerdigest.base;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * An error that is shown to the user. Its message gives the action, the object, the cause and the
 * remedy, and never contains a secret.
 */
public class AgentException extends RuntimeException {
  private final ErrorCode code;

  public AgentException(ErrorCode code, String message) {
    this(code, message, null);
  }

  public AgentException(ErrorCode code, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  /** Wraps a bug. The bug's own message is left out, because it could contain a secret. */
  public static AgentException unexpected(RuntimeException bug) {
    return new AgentException(
        ErrorCode.INTERNAL_ERROR,
        "docker-digest has a bug (%s); please report it with the output of --debug"
            .formatted(bug.getClass().getSimpleName()),
        bug);
  }

  public ErrorCode code() {
    return code;
  }

  public ErrorKind kind() {
    return code.kind();
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }

  /** Returns the same error with {@code context} before its message. */
  public AgentException within(String context) {
    return new AgentException(code, context + ": " + getMessage(), this);
  }
}
