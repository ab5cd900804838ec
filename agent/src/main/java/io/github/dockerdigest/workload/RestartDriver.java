package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.plan.Workload;
import java.util.List;

/** Restarts a container whose {@code depends_on} has {@code restart: true}. It keeps its image. */
record RestartDriver(Containers containers) implements WorkloadDriver {
  /** {@code triggers} are the dependencies whose restart makes {@code container} restart too. */
  static Workload workload(Container container, List<Container> triggers) {
    ObjectNode notes = Json.object().put("old", container.id());
    triggers.stream().map(Container::name).forEach(notes.putArray("triggers")::add);
    return new Workload(
            Workload.Kind.CONTAINER,
            container.name(),
            container.reference().orElseThrow(),
            true,
            notes)
        .restartedOnly();
  }

  @Override
  public void replace(Workload workload, HealthCheck health) {
    Inspection container =
        containers.named(workload.name()).orElseThrow(() -> new Superseded("removed " + workload));
    restartIfNeeded(container, workload);
    health.await(container);
  }

  @Override
  public void restore(Workload workload, HealthCheck health) {
    containers
        .named(workload.name())
        .filter(container -> restartIfNeeded(container, workload))
        .ifPresent(health::await);
  }

  private boolean restartIfNeeded(Inspection container, Workload workload) {
    boolean needed =
        !container.running()
            || Json.strings(workload.notes().path("triggers")).stream()
                .flatMap(name -> containers.named(name).stream())
                .anyMatch(trigger -> trigger.startedAt().isAfter(container.startedAt()));
    if (needed) {
      containers.restart(container);
    }
    return needed;
  }
}
