package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.Spelling;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.Selection;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Matches the container and service names that the user gave with the host's workloads. */
public record WorkloadNames(ImageSpec spec, Inventory inventory) {

  /** The selection, plus the containers of each Compose service that it names unambiguously. */
  Selection resolved() {
    return spec.selection()
        .andContainers(
            unmatched().stream()
                .filter(name -> projectsWith(name).size() == 1)
                .flatMap(name -> replicasOf(name).stream())
                .map(Container::name)
                .toList());
  }

  /** The selected names, other than {@code *}, that no container has. */
  public List<String> unmatched() {
    return spec.selection().containers().stream()
        .filter(name -> !name.equals(Selection.ALL))
        .filter(name -> inventory.containers().stream().noneMatch(each -> each.name().equals(name)))
        .toList();
  }

  /**
   * Explains each name that selects nothing. That is not an error, as a later resource in the same
   * Puppet run may create the workload, or give it this image.
   *
   * @param imagePresent if false, the host is probably new, and only a likely typo gets a warning
   */
  List<String> warnings(boolean imagePresent) {
    List<String> warnings = new ArrayList<>(workloadsOfOtherImages());
    List<String> containers =
        Stream.of(
                inventory.containers().stream().map(Container::name),
                ofThisImage().stream()
                    .map(Container::composeService)
                    .filter(name -> !name.isEmpty()),
                spec.related().containers().stream())
            .flatMap(names -> names)
            .toList();
    for (String name : unmatched()) {
      unknown("container", name, containers, imagePresent).ifPresent(warnings::add);
      if (projectsWith(name).size() > 1) {
        warnings.add(
            "skipping %s: it is a service of the Compose projects %s; name the containers instead"
                .formatted(name, String.join(" and ", projectsWith(name))));
      }
    }
    List<String> services = inventory.services().stream().map(Service::name).toList();
    boolean inUse = imagePresent || !inventory.servicesOf(spec.image()).isEmpty();
    for (String name : spec.selection().services()) {
      unknown("service", name, services, inUse).ifPresent(warnings::add);
    }
    return warnings;
  }

  private static Optional<String> unknown(
      String kind, String name, List<String> known, boolean expected) {
    if (name.equals(Selection.ALL) || known.contains(name)) {
      return Optional.empty();
    }
    String suggestion = Spelling.suggestion(name, known);
    return expected || !suggestion.isEmpty()
        ? Optional.of(
            "skipping %s: no %s has that name%s"
                .formatted(
                    name, kind, suggestion.isEmpty() ? "; correct or remove it" : suggestion))
        : Optional.empty();
  }

  private List<String> workloadsOfOtherImages() {
    String skipped = "skipping %s: it was made from %s, not from " + spec.image().familiar();
    List<Container> own = ofThisImage();
    return Stream.concat(
            inventory.containers().stream()
                .filter(each -> spec.selection().names(each) && !own.contains(each))
                .map(each -> skipped.formatted("container " + each.name(), each.image())),
            inventory.services().stream()
                .filter(
                    each ->
                        spec.selection().names(each)
                            && !each.follows().equals(Optional.of(spec.image())))
                .map(each -> skipped.formatted(each, each.image())))
        .toList();
  }

  private List<String> projectsWith(String service) {
    return replicasOf(service).stream().map(Container::composeProject).distinct().sorted().toList();
  }

  private List<Container> replicasOf(String service) {
    return ofThisImage().stream().filter(each -> each.composeService().equals(service)).toList();
  }

  private List<Container> ofThisImage() {
    return inventory.createdFrom(spec.names());
  }
}
