package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;

/**
 * Someone else has replaced or removed a workload since the update was planned. Their change stays:
 * the update fails, with no rollback and no quarantine.
 */
final class Superseded extends AgentException {
  /** {@code what} completes "someone else has meanwhile". */
  Superseded(String what) {
    super(ErrorKind.CONFIG, "someone else has meanwhile " + what + "; that change stays");
  }
}
