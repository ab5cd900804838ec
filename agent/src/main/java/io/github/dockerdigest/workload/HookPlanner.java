package io.github.dockerdigest.workload;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.plan.UpdateHooks;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.spec.Hook;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Checks that an update's hooks (the user's commands) can run, before any workload is stopped. Adds
 * to the {@link Workload#notes} what the hooks need once the workloads are stopped.
 */
record HookPlanner(
    Engine engine,
    HostImages images,
    WorkloadDrivers drivers,
    HookTargets targets,
    UpdateHooks hooks) {

  /** The update's workloads, in the same order. */
  List<Workload> workloads() {
    Map<Workload, ObjectNode> notes = new HashMap<>();
    hooks.workloads().forEach(each -> notes.put(each, each.notes().deepCopy()));
    for (Hook hook :
        Stream.of(Hook.Point.values())
            .flatMap(point -> hooks.at(point).stream())
            .map(hooks::get)
            .toList()) {
      Workload first = hooks.workloadsOf(hook).get(0);
      try {
        switch (hook.kind()) {
          case EXEC -> requireRunningContainer(hook);
          case HOST -> targets.program(hook);
          case RUN -> noteOneOff(hook, first, requireNonNull(notes.get(first)));
        }
      } catch (AgentException error) {
        // Nothing blocks a rollback. The hook fails when its turn comes.
        if (!hooks.isRollback()) {
          throw error;
        }
      }
    }
    for (Workload unit : hooks.stopped()) {
      if (unit.kind() == Workload.Kind.SYSTEMD) {
        SystemdNotes.addDependants(
            requireNonNull(notes.get(unit)),
            drivers.systemd().stoppedWith(SystemdNotes.unitName(unit)));
      }
    }
    return hooks.workloads().stream()
        .map(each -> each.withNotes(requireNonNull(notes.get(each))))
        .toList();
  }

  private void requireRunningContainer(Hook hook) {
    List<Inspection> found = targets.of(hook, hooks.workloadsOf(hook));
    boolean isStopped =
        hook.point() == Hook.Point.BEFORE_START
            && hooks.stopped().stream()
                .flatMap(each -> drivers.containersOf(each).stream())
                .anyMatch(each -> each.id().equals(found.get(0).id()));
    if (isStopped) {
      throw HookTargets.invalid(
          hook,
          "is to run in "
              + found.get(0)
              + ", which the update stops before that; use run in place of exec");
    }
  }

  /**
   * Stores the settings for the container of a {@code run} hook. A crashed unit has no container to
   * copy them from, so it keeps those that its last update stored.
   */
  private void noteOneOff(Hook hook, Workload workload, ObjectNode notes) {
    Optional<Inspection> container = drivers.containersOf(workload).stream().findFirst();
    boolean isNeededFirst =
        hook.point() == Hook.Point.BEFORE_STOP || hook.point() == Hook.Point.BEFORE_START;
    if (container.isPresent()) {
      ContainerTemplate own = new ContainerFactory(engine, images).templateOf(container.get());
      HookContainer.templateOf(own, container.get(), workload)
          .writeTo(notes.putObject(Workload.ONE_OFF));
    } else if (!notes.has(Workload.ONE_OFF)
        && (isNeededFirst || workload.kind() == Workload.Kind.SWARM)) {
      throw HookTargets.invalid(
          hook,
          "takes its settings from a container, and "
              + workload
              + " has none that it can use; use a host hook");
    }
  }
}
