package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Service;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The host's containers and services at one moment.
 *
 * @param spares the names of containers that an update has made or set aside
 * @param swarmFailure why the services are unknown, if they are; the containers are unaffected
 */
public record Inventory(
    List<Container> containers,
    List<Service> services,
    List<String> spares,
    Optional<AgentException> swarmFailure) {

  public static Inventory of(Engine engine) {
    List<Container> all = engine.containers().list();
    List<Container> containers = workloads(all.stream());
    List<String> spares = all.stream().map(Container::name).filter(TempNames::isTemporary).toList();
    try {
      return new Inventory(containers, engine.swarm().services(), spares, Optional.empty());
    } catch (AgentException failure) {
      engine.requireAnswer();
      return new Inventory(containers, List.of(), spares, Optional.of(failure));
    }
  }

  /** Only what {@code selection} can include, which on a busy host is much cheaper to learn. */
  public static Inventory of(Engine engine, Selection selection) {
    Stream<Container> containers =
        selection.containers().contains(Selection.ALL)
            ? engine.containers().list().stream()
            : selection.containers().stream()
                .distinct()
                .flatMap(name -> engine.containers().named(name).stream())
                .map(Inspection::container);
    return new Inventory(
        workloads(containers),
        selection.services().isEmpty() ? List.of() : engine.swarm().services(),
        List.of(),
        Optional.empty());
  }

  /** For a caller that would take unknown services for none. */
  public void requireServices() {
    if (swarmFailure.isPresent()) {
      throw swarmFailure.get();
    }
  }

  public List<Container> madeFrom(Collection<Reference> names) {
    return containers.stream()
        .filter(container -> container.reference().filter(names::contains).isPresent())
        .toList();
  }

  public List<Service> following(Reference image) {
    return services.stream()
        .filter(service -> service.follows().equals(Optional.of(image)))
        .toList();
  }

  /** A swarm's tasks belong to their service, and an update's spares to that update. */
  private static List<Container> workloads(Stream<Container> containers) {
    return containers
        .filter(container -> container.label("com.docker.swarm.task.id").isEmpty())
        .filter(container -> !TempNames.isTemporary(container.name()))
        .toList();
  }
}
