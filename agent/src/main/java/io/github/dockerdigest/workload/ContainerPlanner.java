package io.github.dockerdigest.workload;

import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineInfo;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.plan.Workload;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Plans the replacement of plain containers, and of those that share their namespaces. */
final class ContainerPlanner {
  private final Engine engine;
  private final HostImages images;
  private final Dependants dependants;
  private final Predicate<Inspection> isPlain;

  ContainerPlanner(
      Engine engine, HostImages images, Dependants dependants, Predicate<Inspection> isPlain) {
    this.engine = engine;
    this.images = images;
    this.dependants = dependants;
    this.isPlain = isPlain;
  }

  /** Each container comes before the containers that join its namespaces. */
  List<Workload> plan(List<Inspection> stale) {

    Set<String> staleIds = stale.stream().map(Inspection::id).collect(Collectors.toSet());
    Map<String, Workload> workloads = new LinkedHashMap<>();
    Deque<Inspection> queue = new ArrayDeque<>(stale);
    while (!queue.isEmpty()) {
      Inspection container = queue.remove();
      check(container);
      workloads.remove(container.id());
      workloads.put(container.id(), workload(container));
      for (Inspection dependant : dependants.joining(container)) {
        boolean recreatable = !container.autoRemove() && isPlain.test(dependant);
        new DependantCheck(images)
            .check(container, dependant, staleIds.contains(dependant.id()), recreatable);
        queue.add(dependant);
      }
    }
    return List.copyOf(workloads.values());
  }

  private Workload workload(Inspection container) {
    return ContainerNotes.of(
        container,
        new ContainerFactory(engine, images).templateOf(container),
        ForegroundClients.mayWaitFor(container, engine));
  }

  private void check(Inspection container) {
    if (engine.info().store() == EngineInfo.Store.PODMAN) {
      throw Refusals.of(
          container,
          "Podman's Docker API does not show all of a container's settings",
          "run it from a systemd unit, such as a Quadlet");
    }
    if (container.state().equals("paused")) {
      throw Refusals.of(container, "it is paused", "unpause or stop it");
    }
    List<Inspection> linking = dependants.linking(container);
    if (!linking.isEmpty()) {
      throw Refusals.of(
          container,
          linking.get(0) + " has a legacy link to it, which would break",
          "put both on a user-defined network");
    }
  }
}
