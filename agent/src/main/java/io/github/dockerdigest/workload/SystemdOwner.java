package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.state.Move;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Restarts the unit that makes a container, and confirms what it then runs. */
final class SystemdOwner implements Owner {
  private static final Duration INTERVAL = Duration.ofMillis(100);

  private final Containers containers;
  private final HostImages images;
  private final Systemd systemd;

  SystemdOwner(Engine engine, HostImages images, Systemd systemd) {
    this.containers = engine.containers();
    this.images = images;
    this.systemd = systemd;
  }

  @Override
  public void advance(Move move, Gate gate) {
    if (move.running()) {
      bringOntoTag(move, gate);
    }
  }

  @Override
  public void revert(Move move, Gate gate) {
    boolean untouched =
        containers.find(move.note("old")).filter(Inspection::running).isPresent()
            && !systemd.show(move.note("unit")).hasEnded();
    if (move.running() && !untouched) {
      bringOntoTag(move, gate);
    }
  }

  /** A stopped unit makes its container anew when it starts, so the stale one only has to go. */
  @Override
  public void finish(Move move) {
    if (!move.running()) {
      containers.find(move.note("old")).filter(old -> !old.running()).ifPresent(containers::remove);
    }
  }

  private void bringOntoTag(Move move, Gate gate) {
    String unit = move.note("unit");
    try {
      boolean there = running(move).filter(container -> runsTag(container, move)).isPresent();
      if (!there && !systemd.restart(unit)) {
        throw new Unhealthy("unit " + unit + " could not start", List.of());
      }
      gate.pass(awaitContainer(move, Deadline.after(gate.safeguards().healthTimeout())));
    } catch (Unhealthy unhealthy) {
      throw unhealthy.logLines().isEmpty()
          ? new Unhealthy(unhealthy.getMessage(), systemd.lastLogLines(unit))
          : unhealthy;
    }
  }

  /** A unit counts as started before its script has made the container. */
  private Inspection awaitContainer(Move move, Deadline deadline) {
    String unit = move.note("unit");
    while (true) {
      Optional<Inspection> container = running(move);
      if (container.isPresent()) {
        if (!runsTag(container.get(), move)) {
          throw new Unhealthy(
              "unit %s came back on other content than %s has"
                  .formatted(unit, move.image().familiar()),
              List.of());
        }
        return container.get();
      }
      if (systemd.show(unit).hasEnded()) {
        throw new Unhealthy(
            "unit " + unit + " ended without container " + move.name() + " running", List.of());
      }
      if (deadline.passed()) {
        throw new Unhealthy(
            "unit %s did not start container %s within %s".formatted(unit, move.name(), deadline),
            List.of());
      }
      deadline.sleep(INTERVAL);
    }
  }

  private Optional<Inspection> running(Move move) {
    return containers.named(move.name()).filter(Inspection::running);
  }

  private boolean runsTag(Inspection container, Move move) {
    return images.haveSameContent(container.container().imageId(), move.image().localName());
  }
}
