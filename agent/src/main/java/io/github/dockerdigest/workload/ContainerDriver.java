package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineRefusal;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.plan.Workload;
import java.time.Instant;
import java.util.Optional;

/**
 * Replaces a container that neither Compose nor systemd manages. The old container is renamed and
 * kept until the whole update has succeeded. If either container is removed in the meantime, it is
 * recreated from the stored {@link ContainerNotes}.
 */
final class ContainerDriver implements WorkloadDriver {
  private final Engine engine;
  private final HostImages images;

  ContainerDriver(Engine engine, HostImages images) {
    this.engine = engine;
    this.images = images;
  }

  @Override
  public void prepare(Workload workload) {
    swap(workload).next();
  }

  /**
   * Leaves the container running if a shell loop around {@code docker run} may own it, as the loop
   * would start the new image at once.
   */
  @Override
  public void stop(Workload workload, HealthCheck health) {
    if (!new ContainerNotes(workload).maybeSupervised()) {
      swap(workload).stopOld();
    }
  }

  @Override
  public void replace(Workload workload, HealthCheck health) {
    ContainerNotes notes = new ContainerNotes(workload);
    ContainerSwap swap = swap(workload);
    Optional<Inspection> current = swap.current();
    boolean startsFirst =
        workload.startsFirst()
            && current.filter(each -> notes.isOld(each) && isServing(each)).isPresent();
    if (startsFirst) {
      Inspection next = swap.next();
      swap.startNew(next, health);
      startFirstForNew(notes).takeOver(next, health);
    }
    if (current.map(notes::isOld).orElse(true)) {
      swap.replaceOld();
    }
    Inspection replacement =
        swap.current().orElseThrow(() -> new Removed("container " + workload.name()));
    if (!notes.isReplacement(replacement)) {
      throw new Superseded(
          "created %s from %s"
              .formatted(replacement, Text.printable(replacement.container().image())));
    }
    swap.stopOld();
    if (workload.startsFirst()) {
      startFirstForNew(notes).addAliases(replacement);
    }
    if (workload.running() && !(startsFirst && replacement.running())) {
      swap.startNew(replacement, health);
      health.await(replacement);
    }
  }

  @Override
  public void restore(Workload workload, HealthCheck health) {
    ContainerNotes notes = new ContainerNotes(workload);
    ContainerSwap swap = swap(workload);
    swap.current()
        .filter(notes::isReplacement)
        .filter(replacement -> !swap.isRestored(replacement))
        .ifPresent(
            replacement -> {
              if (workload.startsFirst() && isServing(replacement)) {
                swap.old().ifPresent(old -> startOldFirst(old, notes, health));
              }
              swap.removeReplacement(replacement);
            });
    Inspection restored = swap.restore();
    if (workload.startsFirst() && notes.isOld(restored)) {
      startFirstForOld(notes).addAliases(restored);
    }
    ContainerIdFile.update(restored, notes.oldId());
    if (!workload.running()
        || (restored.running() && !Dependants.hasLostNamespace(restored, engine.containers()))) {
      return;
    }
    swap.stop(restored);
    if (notes.isOld(restored) && restored.startedAt().isBefore(Instant.EPOCH)) {
      // An earlier update created this container and it has never run, so its image may be the
      // cause of a failure.
      swap.startNew(restored, health);
    } else {
      swap.start(restored);
    }
    try {
      health.await(restored);
    } catch (Unhealthy unhealthy) {
      swap.keepStopped(restored);
      throw unhealthy;
    }
  }

  @Override
  public void cleanUp(Workload workload) {
    ContainerSwap swap = swap(workload);
    swap.removeTemporary();
    swap.current()
        .ifPresent(
            container -> ContainerIdFile.update(container, new ContainerNotes(workload).oldId()));
  }

  /**
   * Starts the old container while its replacement still runs. If that fails, the caller tries
   * again once the replacement is gone.
   */
  private void startOldFirst(Inspection old, ContainerNotes notes, HealthCheck health) {
    try {
      startFirstForOld(notes).removeAliases(old);
      engine.containers().start(old);
      startFirstForOld(notes).takeOver(old, health);
    } catch (Unhealthy | EngineRefusal notBeside) {
      engine.containers().stop(old);
    }
  }

  private StartFirst startFirstForNew(ContainerNotes notes) {
    return new StartFirst(engine.containers(), notes.nextTemplate().orElseThrow());
  }

  private StartFirst startFirstForOld(ContainerNotes notes) {
    return new StartFirst(engine.containers(), notes.template().orElseThrow());
  }

  private static boolean isServing(Inspection container) {
    return container.state().equals("running");
  }

  private ContainerSwap swap(Workload workload) {
    return new ContainerSwap(engine, images, new ContainerNotes(workload));
  }
}
