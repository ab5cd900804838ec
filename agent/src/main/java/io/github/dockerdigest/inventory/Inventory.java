package io.github.dockerdigest.inventory;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Reference;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * The containers and swarm services of a host at one moment.
 *
 * @param temporary the names of containers that an update has created or renamed
 * @param swarmError why the services are unknown, if they are; the containers are still valid
 */
public record Inventory(
    List<Container> containers,
    List<Service> services,
    List<String> temporary,
    Optional<AgentException> swarmError) {

  /** For a caller that would mistake unknown services for no services. */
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

  public Inventory withContainers(List<Container> changed) {
    return new Inventory(changed, services, temporary, swarmError);
  }

  public List<Service> servicesOf(Reference image) {
    return services.stream()
        .filter(service -> service.follows().equals(Optional.of(image)))
        .toList();
  }
}
