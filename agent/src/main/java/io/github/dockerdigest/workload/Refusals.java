package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;

/** The failure for a workload that cannot be restarted safely. It comes before anything stops. */
final class Refusals {
  private Refusals() {}

  static AgentException of(Object workload, String why, String remedy) {
    return new AgentException(
        ErrorKind.CONFIG, "will not restart " + workload + ": " + why + "; " + remedy);
  }
}
