package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.spec.Selection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads the host's workloads (containers and swarm services) from the engine. */
public record InventoryReader(Engine engine) {

  public Inventory all() {
    List<Container> all = new OwnContainer(engine).withoutOneOff(engine.containers().list());
    List<Container> containers = workloads(all.stream());
    // A running UpdaterContainer is no leftover: it outlasts its update, and then removes itself.
    List<String> temporary =
        all.stream()
            .filter(each -> each.stopped() || !TempNames.isUpdater(each.name()))
            .map(Container::name)
            .filter(TempNames::isTemporary)
            .toList();
    try {
      return new Inventory(containers, engine.swarm().services(), temporary, Optional.empty());
    } catch (AgentException swarmError) {
      engine.requireAnswer();
      return new Inventory(containers, List.of(), temporary, Optional.of(swarmError));
    }
  }

  /**
   * Reads only the workloads that {@code selection} can include, which is much cheaper on a busy
   * host.
   */
  public Inventory of(Selection selection) {
    Stream<Container> containers =
        selection.containers().contains(Selection.ALL)
            ? engine.containers().list().stream()
            : selection.containers().stream().distinct().flatMap(this::named);
    List<Service> services = selection.services().isEmpty() ? List.of() : engine.swarm().services();
    return new Inventory(workloads(containers), services, List.of(), Optional.empty());
  }

  /**
   * Reads the workloads of one image again. Listing all containers for each update would make a
   * run's time grow with the square of their number.
   */
  public Inventory refresh(Inventory earlier, ImagePlan plan) {
    List<String> names = plan.containers().stream().map(each -> each.container().name()).toList();
    List<Service> ownServices =
        plan.services().stream().map(ImagePlan.ServicePlan::service).toList();
    return new Inventory(
        earlier.containers().stream()
            .flatMap(each -> names.contains(each.name()) ? named(each.name()) : Stream.of(each))
            .toList(),
        earlier.services().stream()
            .flatMap(
                each ->
                    ownServices.contains(each)
                        ? engine.swarm().find(each.id()).stream()
                        : Stream.of(each))
            .toList(),
        earlier.temporary(),
        earlier.swarmError());
  }

  private Stream<Container> named(String name) {
    return engine.containers().named(name).stream().map(Inspection::container);
  }

  /** A swarm task belongs to its service, and a temporary container to its update. */
  private static List<Container> workloads(Stream<Container> containers) {
    return containers
        .filter(container -> container.label("com.docker.swarm.task.id").isEmpty())
        .filter(container -> !TempNames.isTemporary(container.name()))
        .toList();
  }
}
