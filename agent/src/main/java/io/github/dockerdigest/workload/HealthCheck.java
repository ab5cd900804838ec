package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** Decides whether a container that was just started is healthy. */
final class HealthCheck {
  private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(50);
  private static final Duration LONGEST_INTERVAL = Duration.ofMillis(400);
  private static final int LOG_LINES = 20;

  private final Containers containers;
  private final UpdatePolicy policy;

  HealthCheck(Containers containers, UpdatePolicy policy) {
    this.containers = containers;
    this.policy = policy;
  }

  UpdatePolicy policy() {
    return policy;
  }

  /**
   * Waits until its health check passes or, if it has none, until it has run for the settle time.
   */
  void await(Inspection started) {
    Inspection first = inspect(started);
    boolean checked = !first.health().isEmpty();
    Deadline deadline = Deadline.after(checked ? policy.healthTimeout() : policy.settle());
    Duration interval = SHORTEST_INTERVAL;
    for (Inspection now = first; ; now = inspect(started)) {
      requireUp(first, now);
      if (now.health().equals("unhealthy")) {
        throw failure(now, "failed its health check");
      }
      if (now.health().equals("healthy") || (!checked && deadline.passed())) {
        return;
      }
      if (deadline.passed()) {
        throw failure(
            now,
            "did not become healthy within "
                + deadline
                + " (raise health-timeout if its start or its health check interval takes longer)");
      }
      deadline.sleep(interval);
      interval = Collections.min(List.of(interval.multipliedBy(2), LONGEST_INTERVAL));
    }
  }

  Unhealthy failure(Inspection container, String what) {
    return new Unhealthy(container + " " + what, containers.lastLogLines(container, LOG_LINES));
  }

  private Inspection inspect(Inspection container) {
    return containers
        .find(container.id())
        .orElseThrow(() -> new Unhealthy(container + " exited, and was removed", List.of()));
  }

  private void requireUp(Inspection first, Inspection now) {
    if (!now.state().equals("running")) {
      throw failure(now, "exited with status " + now.exitCode());
    }
    if (!now.startedAt().equals(first.startedAt())) {
      throw failure(now, "exited, and was started again");
    }
  }
}
