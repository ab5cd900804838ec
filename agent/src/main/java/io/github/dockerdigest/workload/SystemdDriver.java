package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.plan.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Restarts the unit that creates a container, and verifies the image that it then runs. */
final class SystemdDriver implements WorkloadDriver {
  private static final Duration INTERVAL = Duration.ofMillis(100);

  private final Containers containers;
  private final HostImages images;
  private final Systemd systemd;

  SystemdDriver(Engine engine, HostImages images, Systemd systemd) {
    this.containers = engine.containers();
    this.images = images;
    this.systemd = systemd;
  }

  @Override
  public void stop(Workload workload, HealthCheck health) {
    systemd.stop(SystemdNotes.unitName(workload));
  }

  @Override
  public void replace(Workload workload, HealthCheck health) {
    if (workload.running()) {
      restartWithTaggedImage(workload, health);
    }
  }

  @Override
  public void restore(Workload workload, HealthCheck health) {
    boolean untouched =
        containers
                .find(SystemdNotes.oldContainerId(workload))
                .filter(Inspection::running)
                .isPresent()
            && !systemd.show(SystemdNotes.unitName(workload)).hasEnded();
    if (workload.running() && !untouched) {
      restartWithTaggedImage(workload, health);
    }
  }

  /**
   * A stopped unit creates a new container when it starts, so the old container is only removed.
   */
  @Override
  public void cleanUp(Workload workload) {
    if (!workload.running()) {
      containers
          .find(SystemdNotes.oldContainerId(workload))
          .filter(old -> !old.running())
          .ifPresent(containers::remove);
    }
  }

  private void restartWithTaggedImage(Workload workload, HealthCheck health) {
    if (!systemd.show(SystemdNotes.unitName(workload)).isLoaded()) {
      throw new Superseded("removed or masked unit " + SystemdNotes.unitName(workload));
    }
    Duration timeout = health.policy().healthTimeout();
    try {
      // An interrupted run, or the restart of a unit that it requires, may have updated it already.
      health.await(
          awaitContainer(workload, Deadline.after(timeout))
              .filter(container -> runsTaggedImage(container, workload))
              .orElseGet(() -> restart(workload, timeout)));
    } catch (Unhealthy unhealthy) {
      throw unhealthy.logLines().isEmpty()
          ? withUnitStatus(unhealthy, SystemdNotes.unitName(workload))
          : unhealthy;
    } finally {
      // systemd stops the dependent units with this unit, and starts them again only as part of a
      // restart.
      SystemdNotes.dependants(workload).forEach(systemd::startWithoutWaiting);
    }
  }

  private Inspection restart(Workload workload, Duration timeout) {
    String unit = SystemdNotes.unitName(workload);
    Optional<String> problem = systemd.restart(unit, workload.restartsDependants());
    if (problem.isPresent()) {
      throw failure(unit, problem.get());
    }
    Deadline deadline = Deadline.after(timeout);
    Optional<Inspection> container = awaitContainer(workload, deadline);
    if (container.isEmpty()) {
      String when = deadline.passed() ? "within " + deadline : "before it ended";
      throw failure(unit, "did not get container " + workload.name() + " running " + when);
    }
    if (!runsTaggedImage(container.get(), workload)) {
      throw failure(
          unit, "came back on other content than " + workload.image().familiar() + " has");
    }
    return container.get();
  }

  /** A unit counts as started before its script has created the container. */
  private Optional<Inspection> awaitContainer(Workload workload, Deadline deadline) {
    while (true) {
      Optional<Inspection> container =
          containers.named(workload.name()).filter(Inspection::running);
      if (container.isPresent()
          || deadline.passed()
          || systemd.show(SystemdNotes.unitName(workload)).hasEnded()) {
        return container;
      }
      deadline.sleep(INTERVAL);
    }
  }

  /** The unit removes a container that exits, so only systemd has its exit status and log. */
  private Unhealthy withUnitStatus(Unhealthy unhealthy, String unit) {
    String status =
        systemd
            .show(unit)
            .failureStatus()
            .map(" (the unit failed with status %s)"::formatted)
            .orElse("");
    return new Unhealthy(unhealthy.getMessage() + status, systemd.lastLogLines(unit));
  }

  private static Unhealthy failure(String unit, String what) {
    return new Unhealthy("unit " + unit + " " + what, List.of());
  }

  private boolean runsTaggedImage(Inspection container, Workload workload) {
    return workload.isRestartOnly()
        || images.haveSameContent(container.container().imageId(), workload.image().localName());
  }
}
