package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;

/** A workload that a failed update has not put back as it was. */
record StepFailure(String workload, AgentException cause) {
  /** Whether the rollback may still succeed, as when the host refuses it for now. */
  boolean isRetryable() {
    return cause.kind() != ErrorKind.UNHEALTHY && !(cause instanceof Superseded);
  }
}
