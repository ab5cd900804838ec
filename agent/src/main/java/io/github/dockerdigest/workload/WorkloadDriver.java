package io.github.dockerdigest.workload;

import io.github.dockerdigest.plan.Workload;

/**
 * Updates and rolls back one kind of workload.
 *
 * <p>The agent can be killed at any point, and the next run then repeats the call. So each method
 * inspects the engine first, and does only what is still missing.
 */
interface WorkloadDriver {
  /**
   * Does the preparation that is possible before any container is stopped. The tag already has the
   * new image.
   */
  default void prepare(Workload workload) {}

  /** Stops the workload until it is replaced or restored. The default leaves it running. */
  default void stop(Workload workload, HealthCheck health) {}

  /**
   * Restarts the workload on the new image, and waits until it is healthy.
   *
   * @throws Unhealthy if the new image is the cause of the failure
   */
  void replace(Workload workload, HealthCheck health);

  /**
   * Rolls the workload back, even if it was not yet replaced. The tag already has the old image.
   *
   * @throws Unhealthy if the old image does not stay up
   */
  void restore(Workload workload, HealthCheck health);

  /** Removes what was kept for a rollback. The workload may not have been replaced. */
  default void cleanUp(Workload workload) {}
}
