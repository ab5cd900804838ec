package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.state.Update;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Looks at what the workloads run, before an update or a rollback is reported as done. */
final class Postconditions {
  private final Update update;
  private final HostImages images;
  private final Function<Workload, List<Inspection>> containers;

  Postconditions(
      Update update, HostImages images, Function<Workload, List<Inspection>> containers) {
    this.update = update;
    this.images = images;
    this.containers = containers;
  }

  /** Why the workload does not count as updated; empty if it does. */
  Optional<AgentException> afterUpdate(Workload move) {
    if (!hasContainers(move)) {
      return Optional.empty();
    }
    List<Inspection> found = containers.apply(move);
    if (isSuperseded(move, found)) {
      return Optional.of(superseded(move));
    }
    return notRunning(move, found)
        .or(() -> runningOther(found, each -> !runsNew(move, each), "old"));
  }

  /** Why the workload does not count as rolled back; empty if it does. */
  Optional<AgentException> afterRollback(Workload move) {
    if (!hasContainers(move)) {
      return Optional.empty();
    }
    List<Inspection> found = containers.apply(move);
    return notRunning(move, found)
        .or(() -> runningOther(found, each -> runsNew(move, each) && !runsOld(move, each), "new"));
  }

  /** Whether a workload that is meant to run is stopped or gone, for whatever reason. */
  boolean isDown(Workload move) {
    if (!move.running() || !hasContainers(move)) {
      return false;
    }
    List<Inspection> found = containers.apply(move);
    return !isSuperseded(move, found)
        && (found.isEmpty() || !found.stream().allMatch(Inspection::running));
  }

  /** A rollback must not replace what someone has deployed by hand since. */
  void requireNotSuperseded(Workload move) {
    if (isSuperseded(move, containers.apply(move))) {
      throw superseded(move);
    }
  }

  /** A stopped unit creates its container only when it starts. */
  private static boolean hasContainers(Workload move) {
    return move.kind() != Workload.Kind.SWARM
        && (move.running() || move.kind() != Workload.Kind.SYSTEMD);
  }

  private static Optional<AgentException> notRunning(Workload move, List<Inspection> found) {
    String container = "container " + move.name();
    if (found.isEmpty()) {
      return Optional.of(
          move.running()
              ? new Unhealthy(container + " exited, and was removed", List.of())
              : new Superseded("removed " + container));
    }
    // A job that has passed the gate may end, with status 0.
    return found.stream()
        .filter(
            each ->
                move.running()
                    && (each.state().equals("restarting")
                        || (!each.running() && each.exitCode() != 0)))
        .findFirst()
        .map(each -> new Unhealthy(each + " exited with status " + each.exitCode(), List.of()));
  }

  private static Optional<AgentException> runningOther(
      List<Inspection> found, Predicate<Inspection> wrong, String which) {
    return found.stream()
        .filter(wrong)
        .findFirst()
        .map(
            each ->
                new AgentException(ErrorKind.ENGINE, each + " still has the " + which + " image"));
  }

  private boolean isSuperseded(Workload move, List<Inspection> found) {
    return !found.isEmpty()
        && found.stream().noneMatch(each -> runsNew(move, each) || runsOld(move, each));
  }

  private static Superseded superseded(Workload move) {
    return new Superseded("given container " + move.name() + " another image");
  }

  private boolean runsNew(Workload move, Inspection container) {
    Object wanted =
        update.retagOf(move.image()).<Object>map(Update.Retag::to).orElse(move.image().localName());
    return images.haveSameContent(container.container().imageId(), wanted);
  }

  private boolean runsOld(Workload move, Inspection container) {
    return container.id().equals(move.note("old"))
        || Stream.concat(
                move.oldImage().stream(),
                update.retagOf(move.image()).map(Update.Retag::back).stream())
            .anyMatch(id -> images.haveSameContent(container.container().imageId(), id));
  }
}
