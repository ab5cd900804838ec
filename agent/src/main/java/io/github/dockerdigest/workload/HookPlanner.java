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
import java.util.stream.Stream;

/** Checks an update's hooks before anything stops, and notes what they need once it has. */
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
          case RUN ->
              oneOffOf(hook, first)
                  .writeTo(requireNonNull(notes.get(first)).putObject(HookContainer.NOTE));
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

  private ContainerTemplate oneOffOf(Hook hook, Workload workload) {
    Inspection container =
        drivers.containersOf(workload).stream()
            .findFirst()
            .orElseThrow(
                () ->
                    HookTargets.invalid(
                        hook,
                        "takes its settings from a container, and "
                            + workload
                            + " has none that it can use; use a host hook"));
    return HookContainer.templateOf(
        new ContainerFactory(engine, images).templateOf(container), container, workload);
  }
}
