package io.github.dockerdigest.engine;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
import org.jspecify.annotations.Nullable;

/** The engine did not answer at all, as opposed to answering with a refusal. */
public final class EngineLost extends Failure {
  private final boolean absent;

  EngineLost(ErrorKind kind, String message, boolean absent, @Nullable Throwable cause) {
    super(kind, message, cause);
    this.absent = absent;
  }

  /** Whether the failure is that nothing listens at the engine's address. */
  public static boolean isAbsence(@Nullable Failure failure) {
    return failure instanceof EngineLost lost && lost.absent;
  }
}
