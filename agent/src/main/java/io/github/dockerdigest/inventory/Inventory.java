package io.github.dockerdigest.inventory;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Reference;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The workloads (containers and swarm services) of a host at one moment.
 *
 * @param temporary the names of the containers that an update has created or renamed for temporary
 *     use
 * @param swarmError set if the services could not be listed; {@code containers} is still valid
 */
public record Inventory(
    List<Container> containers,
    List<Service> services,
    List<String> temporary,
    Optional<AgentException> swarmError) {

  /**
   * Throws if the services could not be listed, so that a caller does not assume there are none.
   */
  public void requireServices() {
    if (swarmError.isPresent()) {
      throw swarmError.get();
    }
  }

  public List<Container> createdFrom(Collection<Reference> names) {
    return containers.stream()
        .filter(container -> container.reference().filter(names::contains).isPresent())
        .toList();
  }

  /** A copy in which the given containers and services are kept up to date with {@code tag}. */
  public Inventory moving(
      List<Container> movedContainers, List<Service> movedServices, Reference tag) {
    return new Inventory(
        containers.stream()
            .map(each -> movedContainers.contains(each) ? each.redefined(tag) : each)
            .toList(),
        services.stream()
            .map(each -> movedServices.contains(each) ? new Service(each.json(), tag) : each)
            .toList(),
        temporary,
        swarmError);
  }

  /** Only the workloads whose labels match. */
  public Inventory withLabels(Predicate<Map<String, String>> wanted) {
    return new Inventory(
        containers.stream().filter(each -> wanted.test(each.labels())).toList(),
        services.stream().filter(each -> wanted.test(each.labels())).toList(),
        temporary,
        swarmError);
  }

  /** The image names that the containers and services are kept up to date with. */
  public Stream<Reference> references() {
    return Stream.concat(
        containers.stream().flatMap(each -> each.reference().stream()),
        services.stream().flatMap(each -> each.follows().stream()));
  }

  /** Whether a running container or a service is kept up to date with this image name. */
  public boolean uses(Reference name) {
    return createdFrom(List.of(name)).stream().anyMatch(each -> !each.stopped())
        || !servicesOf(name).isEmpty();
  }

  public List<Service> servicesOf(Reference image) {
    return services.stream()
        .filter(service -> service.follows().equals(Optional.of(image)))
        .toList();
  }
}
