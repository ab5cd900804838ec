package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;

/**
 * Someone else replaced or removed a workload after the update was planned. Their change is kept:
 * the update fails, with no rollback and no quarantine.
 */
public final class Superseded extends AgentException {
  /** {@code what} follows the words "someone else has" in the message. */
  Superseded(String what) {
    super(
        ErrorCode.WORKLOAD_CHANGED,
        "since the update began, someone else has " + what + "; that change is kept");
  }
}
