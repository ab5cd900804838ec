package io.github.dockerdigest.engine;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import org.jspecify.annotations.Nullable;

/** The engine did not answer at all, as opposed to answering with a refusal. */
public final class EngineUnavailableException extends AgentException {
  private final boolean absent;

  EngineUnavailableException(
      ErrorKind kind, String message, boolean absent, @Nullable Throwable cause) {
    super(kind, message, cause);
    this.absent = absent;
  }

  /** Whether the failure is that nothing listens at the engine's address. */
  public static boolean isAbsence(@Nullable AgentException failure) {
    return failure instanceof EngineUnavailableException lost && lost.absent;
  }
}
