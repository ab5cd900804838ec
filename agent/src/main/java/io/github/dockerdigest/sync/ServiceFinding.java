package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.plan.Decision;
import io.github.dockerdigest.plan.Status;
import org.jspecify.annotations.Nullable;

/**
 * A swarm service against the registry.
 *
 * @param due whether this run is to update it
 */
record ServiceFinding(
    Service service,
    Decision decision,
    @Nullable Digest remoteDigest,
    @Nullable AgentException error,
    boolean due) {

  boolean stale() {
    return decision.status() == Status.OUTDATED || decision.status() == Status.HELD;
  }
}
