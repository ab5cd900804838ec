package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.plan.Gate;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.plan.Workload;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Checks in the engine what a workload runs, before an update or a rollback is reported as done. A
 * workload is {@link Superseded} if someone else has replaced or removed it meanwhile.
 */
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

  void requireUpdated(Workload workload) {
    if (hasContainers(workload)) {
      List<Inspection> found = containers.apply(workload);
      requireNotSuperseded(workload, found);
      requireRunning(workload, found, false);
      requireNone(found, each -> !runsNew(workload, each), "old");
    }
  }

  void requireRestored(Workload workload) {
    if (hasContainers(workload)) {
      List<Inspection> found = containers.apply(workload);
      requireRunning(workload, found, true);
      requireNone(found, each -> runsNew(workload, each) && !runsOld(workload, each), "new");
    }
  }

  /** Whether a workload that should be running is stopped or gone, for any reason. */
  boolean isDown(Workload workload) {
    if (!workload.running() || !hasContainers(workload)) {
      return false;
    }
    List<Inspection> found = containers.apply(workload);
    return !isSuperseded(workload, found)
        && (found.isEmpty() || !found.stream().allMatch(Inspection::running));
  }

  /** A rollback must not replace what someone has deployed by hand since the update began. */
  void requireNotSuperseded(Workload workload) {
    requireNotSuperseded(workload, containers.apply(workload));
  }

  private void requireNotSuperseded(Workload workload, List<Inspection> found) {
    if (isSuperseded(workload, found)) {
      throw new Superseded("given container " + workload.name() + " another image");
    }
  }

  /**
   * A stopped systemd unit creates its container only when it starts. A prune may remove the
   * container of a finished one-shot job.
   */
  private static boolean hasContainers(Workload workload) {
    return workload.kind() != Workload.Kind.SWARM
        && !workload.isJob()
        && (workload.running() || workload.kind() != Workload.Kind.SYSTEMD);
  }

  private static void requireRunning(Workload workload, List<Inspection> found, boolean restored) {
    if (workload.gate().required(restored) == Gate.Health.DOWN) {
      return;
    }
    String name = "container " + workload.name();
    if (found.isEmpty()) {
      throw workload.running()
          ? new Unhealthy(name + " exited, and was removed", List.of())
          : new Superseded("removed " + name);
    }
    for (Inspection container : found) {
      // A container that has passed the health check may exit with status 0.
      boolean failed =
          container.state().equals("restarting")
              || (!container.running() && container.exitCode() != 0);
      if (workload.running() && failed) {
        throw new Unhealthy(container + " exited with status " + container.exitCode(), List.of());
      }
    }
  }

  private static void requireNone(
      List<Inspection> found, Predicate<Inspection> wrongImage, String which) {
    for (Inspection container : found) {
      if (wrongImage.test(container)) {
        throw new AgentException(
            ErrorCode.WRONG_IMAGE, container + " still has the " + which + " image");
      }
    }
  }

  private boolean isSuperseded(Workload workload, List<Inspection> found) {
    return !found.isEmpty()
        && found.stream().noneMatch(each -> runsNew(workload, each) || runsOld(workload, each));
  }

  private boolean runsNew(Workload workload, Inspection container) {
    if (workload.isRestartOnly()) {
      return true;
    }
    Object desired =
        update
            .retagOf(workload.image())
            .<Object>map(Update.Retag::to)
            .orElse(workload.image().localName());
    return images.haveSameContent(container.container().imageId(), desired);
  }

  private boolean runsOld(Workload workload, Inspection container) {
    return workload.isRestartOnly()
        || container.id().equals(workload.note("old"))
        || Stream.concat(
                workload.oldImage().stream(),
                update.retagOf(workload.image()).map(Update.Retag::previous).stream())
            .anyMatch(id -> images.haveSameContent(container.container().imageId(), id));
  }
}
