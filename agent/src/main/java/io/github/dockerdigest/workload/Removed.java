package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.engine.EngineRefusal;

/** Something that an update needs was removed, for example by a prune. The step can be retried. */
public final class Removed extends AgentException {
  Removed(String what) {
    super(
        ErrorCode.REMOVED_DURING_UPDATE,
        what
            + " was removed during the update; stop whatever removes it, such as `docker system"
            + " prune`");
  }

  /** Whether {@code failure} was caused by such a removal. */
  public static boolean isCauseOf(AgentException failure) {
    return failure instanceof Removed
        || (failure instanceof EngineRefusal refusal && refusal.isForRemovedObject());
  }
}
