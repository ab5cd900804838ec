package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.plan.Workload;
import java.time.Instant;

/**
 * Replaces a container that nothing else owns. The old one is only set aside, under another name,
 * until the whole update has passed. If either is removed meanwhile, it is created again from the
 * journal.
 */
final class ContainerDriver implements WorkloadDriver {
  private final Engine engine;
  private final HostImages images;

  ContainerDriver(Engine engine, HostImages images) {
    this.engine = engine;
    this.images = images;
  }

  @Override
  public void prepare(Workload move) {
    slot(move).next();
  }

  @Override
  public void replace(Workload move, HealthCheck gate) {
    ContainerNotes notes = new ContainerNotes(move);
    ContainerSwap slot = slot(move);
    if (slot.current().map(notes::isOld).orElse(true)) {
      slot.swap();
    }
    Inspection successor =
        slot.current().orElseThrow(() -> new Removed("container " + move.name()));
    if (!notes.isSuccessor(successor)) {
      throw new Superseded(
          "created %s from %s".formatted(successor, Text.printable(successor.container().image())));
    }
    slot.retireOld();
    if (move.running()) {
      slot.startNew(successor, gate);
      gate.pass(successor);
    }
  }

  @Override
  public void restore(Workload move, HealthCheck gate) {
    ContainerNotes notes = new ContainerNotes(move);
    ContainerSwap slot = slot(move);
    slot.current()
        .filter(notes::isSuccessor)
        .filter(successor -> !slot.isRestored(successor))
        .ifPresent(slot::withdraw);
    Inspection restored = slot.restore();
    ContainerIdFile.update(restored, notes.oldId());
    if (!move.running() || (restored.running() && !slot.isCutOff(restored))) {
      return;
    }
    slot.stop(restored);
    if (notes.isOld(restored) && restored.startedAt().isBefore(Instant.EPOCH)) {
      // An earlier update left it, and it has never run, so its image may be to blame.
      slot.startNew(restored, gate);
    } else {
      slot.start(restored);
    }
    try {
      gate.pass(restored);
    } catch (Unhealthy unhealthy) {
      slot.keepStopped(restored);
      throw unhealthy;
    }
  }

  @Override
  public void cleanUp(Workload move) {
    ContainerSwap slot = slot(move);
    slot.removeSpares();
    slot.current()
        .ifPresent(
            container -> ContainerIdFile.update(container, new ContainerNotes(move).oldId()));
  }

  private ContainerSwap slot(Workload move) {
    return new ContainerSwap(engine, images, new ContainerNotes(move));
  }
}
