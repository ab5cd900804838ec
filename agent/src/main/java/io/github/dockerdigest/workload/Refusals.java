package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;

/** Creates the error for a workload that cannot be restarted safely, before anything is stopped. */
final class Refusals {
  private Refusals() {}

  static AgentException of(Object workload, String why, String remedy) {
    return new AgentException(
        ErrorCode.RESTART_REFUSED, "will not restart " + workload + ": " + why + "; " + remedy);
  }
}
