package io.github.dockerdigest.base;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * A failure that is shown to the user. Its message says what was tried, on what, why it failed and
 * what to do, and never holds a secret.
 */
public class Failure extends RuntimeException {
  private final ErrorKind kind;

  public Failure(ErrorKind kind, String message) {
    this(kind, message, null);
  }

  public Failure(ErrorKind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  /** For a bug. Its own message is left out, as nobody has made sure that it holds no secret. */
  public static Failure unexpected(RuntimeException bug) {
    return new Failure(
        ErrorKind.CONFIG,
        "docker-digest has a bug (%s); please report it with the output of --debug"
            .formatted(bug.getClass().getSimpleName()),
        bug);
  }

  public ErrorKind kind() {
    return kind;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }

  /** The same failure, with what was being done in front of its message. */
  public Failure within(String context) {
    return new Failure(kind, context + ": " + getMessage(), this);
  }
}
