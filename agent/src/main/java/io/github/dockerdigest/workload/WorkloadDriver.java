package io.github.dockerdigest.workload;

import io.github.dockerdigest.plan.Workload;

/**
 * Moves one kind of workload to other content, and back.
 *
 * <p>The agent can die at any point, and the next run then repeats the phase that was under way,
 * for every move. So each method looks at what is there, and does only what is still to do.
 */
interface WorkloadDriver {
  /** Makes what can be made before anything stops. The tags already have the new content. */
  default void prepare(Workload move) {}

  /**
   * Brings the workload onto the new content and through the gate.
   *
   * @throws Unhealthy where the new content is to blame
   */
  void replace(Workload move, HealthCheck gate);

  /**
   * Brings it back, whether or not it had moved. The tags already have the old content.
   *
   * @throws Unhealthy where it is back, and does not stay up
   */
  void restore(Workload move, HealthCheck gate);

  /** Removes what was kept for a revert. The workload may not have moved. */
  default void cleanUp(Workload move) {}
}
