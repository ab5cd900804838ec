package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.PuppetSpec;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds the containers that run one tag of a repository while their Puppet resource, a {@code
 * docker::run} or a {@code docker_compose}, names another tag.
 */
public record NewTags(WorkloadDrivers drivers, ImageSpec spec) {
  /** The containers that may have a new tag, found without I/O. {@link #isDefinedFor} decides. */
  public static List<Container> candidates(ImageSpec spec, Inventory inventory) {
    PuppetSpec puppet = spec.puppet();
    if (puppet == null
        || puppet.forbidsContainers()
        || spec.image().digest() != null
        || (spec.ensure().is(Ensure.State.PRESENT) && !puppet.staged())) {
      return List.of();
    }
    PuppetSpec.Related related = puppet.related();
    return inventory.containers().stream()
        .filter(
            each ->
                related.containers().contains(each.name())
                    || (related.composeFiles().containsKey(each.composeProject())
                        && !each.composeService().isEmpty()))
        .filter(
            each ->
                each.reference()
                    .filter(
                        name ->
                            name.repository().equals(spec.repository())
                                && !spec.names().contains(name))
                    .isPresent())
        .filter(each -> spec.selection().followsItsImage(each) || puppet.lists(each))
        .toList();
  }

  /** Whether the container's definition names the spec's image. */
  public boolean isDefinedFor(Container container) {
    return ComposeService.of(container)
        .map(this::isInFiles)
        .orElseGet(
            () ->
                spec.selection().includes(container)
                    && drivers.systemdPlanner(spec.policy()).wouldCreate(container, spec.image()));
  }

  private boolean isInFiles(ComposeService service) {
    try {
      return new Definitions(Map.of(), spec.related().composeFiles(), spec.selection())
          .declared(service)
          .flatMap(
              declared -> ComposeModel.readShared(drivers.compose(), declared).definition().image())
          .equals(Optional.of(spec.image()));
    } catch (AgentException unreadable) {
      // The service may have been removed from the files. If they are invalid, docker_compose
      // reports that.
      return false;
    }
  }
}
