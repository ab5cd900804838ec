package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.engine.EngineRefusal;

/** Something that an update needs was removed under it, as by a prune. The step can be repeated. */
final class Removed extends AgentException {
  Removed(String what) {
    super(
        ErrorKind.ENGINE,
        what
            + " was removed during the update; stop whatever removes it, such as `docker system"
            + " prune`");
  }

  static boolean explains(AgentException failure) {
    return failure instanceof Removed
        || (failure instanceof EngineRefusal refusal && refusal.isForRemovedObject());
  }
}
