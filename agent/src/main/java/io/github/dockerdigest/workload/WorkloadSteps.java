package io.github.dockerdigest.workload;

import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.plan.Workload;

/**
 * Runs the steps of one update on its containers and services, each through the {@link
 * WorkloadDriver} for its kind.
 */
public final class WorkloadSteps {
  private final WorkloadDrivers drivers;
  private final Update update;
  private final Engine engine;
  private final Postconditions postconditions;
  private final PauseContainers pauseContainers;

  WorkloadSteps(WorkloadDrivers drivers, Engine engine, HostImages images, Update update) {
    this.drivers = drivers;
    this.update = update;
    this.engine = engine;
    this.postconditions = new Postconditions(update, images, drivers::containersOf);
    this.pauseContainers = new PauseContainers(engine.containers());
  }

  public void prepare(Workload workload) {
    if (workload.running() && !workload.isRestartOnly()) {
      drivers
          .containersOf(workload)
          .forEach(container -> pauseContainers.start(workload, container));
    }
    drivers.of(workload).prepare(workload);
  }

  public void stop(Workload workload) {
    drivers
        .of(workload)
        .stop(workload, new HealthCheck(engine, update.policyOf(workload), workload.gate(), false));
  }

  public void replace(Workload workload) {
    drivers
        .of(workload)
        .replace(
            workload, new HealthCheck(engine, update.policyOf(workload), workload.gate(), false));
  }

  public void verify(Workload workload) {
    postconditions.requireUpdated(workload);
  }

  public void restore(Workload workload) {
    postconditions.requireNotSuperseded(workload);
    drivers
        .of(workload)
        .restore(
            workload, new HealthCheck(engine, update.policyOf(workload), workload.gate(), true));
  }

  public void verifyRestored(Workload workload) {
    postconditions.requireRestored(workload);
  }

  public boolean isDown(Workload workload) {
    return postconditions.isDown(workload);
  }

  /**
   * Removes the old containers, which were kept in case of a rollback, and the {@link
   * PauseContainers}. A rollback has already removed the containers that it replaced.
   */
  public void cleanUp(boolean rolledBack) {
    if (!rolledBack) {
      update.workloads().forEach(workload -> drivers.of(workload).cleanUp(workload));
    }
    pauseContainers.removeAll(update.workloads());
  }
}
