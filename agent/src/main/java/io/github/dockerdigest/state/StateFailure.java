package io.github.dockerdigest.state;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import org.jspecify.annotations.Nullable;

/** The state directory cannot be read, written or trusted. */
public final class StateFailure extends AgentException {
  StateFailure(ErrorCode code, String message, @Nullable Throwable cause) {
    super(code, message, cause);
  }
}
