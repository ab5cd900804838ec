package io.github.dockerdigest.engine;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * The engine did not answer. Unlike an {@link EngineRefusal}, this never counts against the image
 * that is being deployed.
 */
public final class EngineUnavailableException extends AgentException {
  private final boolean absent;

  EngineUnavailableException(
      ErrorCode code, String message, boolean absent, @Nullable Throwable cause) {
    super(code, message, cause);
    this.absent = absent;
  }

  /** Whether the call failed because nothing listens at the engine's address. */
  public static boolean isEngineMissing(@Nullable AgentException failure) {
    return failure instanceof EngineUnavailableException lost && lost.absent;
  }
}
