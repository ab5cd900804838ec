package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;

/** The failure for a workload that cannot be restarted safely. It comes before anything stops. */
final class Refusals {
  private Refusals() {}

  static Failure of(Object workload, String why, String remedy) {
    return new Failure(
        ErrorKind.CONFIG, "will not restart " + workload + ": " + why + "; " + remedy);
  }
}
