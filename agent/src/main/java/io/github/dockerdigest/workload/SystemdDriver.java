package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.plan.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Restarts the unit that makes a container, and confirms what it then runs. */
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
  public void replace(Workload move, HealthCheck gate) {
    if (move.running()) {
      bringOntoTag(move, gate);
    }
  }

  @Override
  public void restore(Workload move, HealthCheck gate) {
    boolean untouched =
        containers.find(move.note("old")).filter(Inspection::running).isPresent()
            && !systemd.show(move.note("unit")).hasEnded();
    if (move.running() && !untouched) {
      bringOntoTag(move, gate);
    }
  }

  /** A stopped unit makes its container anew when it starts, so the stale one only has to go. */
  @Override
  public void cleanUp(Workload move) {
    if (!move.running()) {
      containers.find(move.note("old")).filter(old -> !old.running()).ifPresent(containers::remove);
    }
  }

  private void bringOntoTag(Workload move, HealthCheck gate) {
    if (!systemd.show(move.note("unit")).isLoaded()) {
      throw new Superseded("removed or masked unit " + move.note("unit"));
    }
    Duration patience = gate.safeguards().healthTimeout();
    try {
      // An interrupted run, or the restart of a unit that it requires, may have moved it already.
      gate.pass(
          awaitContainer(move, Deadline.after(patience))
              .filter(container -> runsTag(container, move))
              .orElseGet(() -> restart(move, patience)));
    } catch (Unhealthy unhealthy) {
      throw unhealthy.logLines().isEmpty() ? explained(unhealthy, move.note("unit")) : unhealthy;
    }
  }

  private Inspection restart(Workload move, Duration patience) {
    String unit = move.note("unit");
    if (!systemd.restart(unit)) {
      throw failure(unit, "could not start");
    }
    Deadline deadline = Deadline.after(patience);
    Optional<Inspection> container = awaitContainer(move, deadline);
    if (container.isEmpty()) {
      String when = deadline.passed() ? "within " + deadline : "before it ended";
      throw failure(unit, "did not get container " + move.name() + " running " + when);
    }
    if (!runsTag(container.get(), move)) {
      throw failure(unit, "came back on other content than " + move.image().familiar() + " has");
    }
    return container.get();
  }

  /** A unit counts as started before its script has made the container. */
  private Optional<Inspection> awaitContainer(Workload move, Deadline deadline) {
    while (true) {
      Optional<Inspection> container = containers.named(move.name()).filter(Inspection::running);
      if (container.isPresent()
          || deadline.passed()
          || systemd.show(move.note("unit")).hasEnded()) {
        return container;
      }
      deadline.sleep(INTERVAL);
    }
  }

  /** The unit removes a container that exits, and only systemd then knows how it ended. */
  private Unhealthy explained(Unhealthy unhealthy, String unit) {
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

  private boolean runsTag(Inspection container, Workload move) {
    return images.haveSameContent(container.container().imageId(), move.image().localName());
  }
}
