package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;

/** A workload that a failed update has not put back as it was. */
record Casualty(String workload, Failure cause) {
  /** Whether the rollback may still succeed, as when the host refuses it for now. */
  boolean isRetryable() {
    return cause.kind() != ErrorKind.UNHEALTHY && !(cause instanceof Superseded);
  }
}
