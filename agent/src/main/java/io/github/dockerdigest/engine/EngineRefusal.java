package io.github.dockerdigest.engine;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;

/** The engine answered with an error status. */
public final class EngineRefusal extends AgentException {
  private final int status;
  private final String reason;

  EngineRefusal(String action, int status, String reason) {
    super(ErrorCode.ENGINE_REQUEST_FAILED, "the engine could not " + action + ": " + reason);
    this.status = status;
    this.reason = reason;
  }

  public int status() {
    return status;
  }

  /** Whether the call named something that has been removed, or is being removed. */
  public boolean isForRemovedObject() {
    return isForAbsentObject() || (status == 409 && reason.contains("removal"));
  }

  /** Podman answers 500 if a container is removed in the middle of a call. */
  boolean isForAbsentObject() {
    return status == 404
        || (status == 500
            && (reason.endsWith("no such container")
                || reason.endsWith("has already been removed")));
  }

  /** The error message from the engine. */
  public String reason() {
    return reason;
  }
}
