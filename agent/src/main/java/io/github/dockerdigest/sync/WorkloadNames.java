package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.Spelling;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.workload.Inventory;
import io.github.dockerdigest.workload.Selection;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Matches the names in a goal's selection with the host's workloads. */
record WorkloadNames(Goal goal, Inventory inventory) {
  /** The selection, with the containers of each Compose service that it names unambiguously. */
  Selection resolved() {
    List<String> replicas =
        namesOfNoContainer().stream()
            .filter(name -> projectsWith(name).size() == 1)
            .flatMap(name -> replicasOf(name).stream())
            .map(Container::name)
            .toList();
    return goal.selection().and(new Selection(replicas, List.of()));
  }

  /**
   * Explains each name that selects nothing. None is an error, as a later resource in the same
   * Puppet run may create the workload or give it this image.
   *
   * @param imagePresent if not, the host is probably new, and only a likely typo gets a warning
   */
  List<String> warnings(boolean imagePresent) {
    List<String> warnings = new ArrayList<>(otherImages());
    List<String> containers =
        Stream.of(
                inventory.containers().stream().map(Container::name),
                ours().stream().map(Container::composeService).filter(name -> !name.isEmpty()),
                goal.related().containers().stream())
            .flatMap(names -> names)
            .toList();
    for (String name : namesOfNoContainer()) {
      unknown("container", name, containers, imagePresent).ifPresent(warnings::add);
      if (projectsWith(name).size() > 1) {
        warnings.add(
            "skipping %s: it is a service of the Compose projects %s; name the containers instead"
                .formatted(name, String.join(" and ", projectsWith(name))));
      }
    }
    List<String> services = inventory.services().stream().map(Service::name).toList();
    boolean followed = imagePresent || !inventory.following(goal.image()).isEmpty();
    for (String name : goal.selection().services()) {
      unknown("service", name, services, followed).ifPresent(warnings::add);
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

  private List<String> otherImages() {
    String skipped = "skipping %s: it was made from %s, not from " + goal.image().familiar();
    List<Container> ours = ours();
    return Stream.concat(
            inventory.containers().stream()
                .filter(each -> goal.selection().names(each) && !ours.contains(each))
                .map(each -> skipped.formatted("container " + each.name(), each.image())),
            inventory.services().stream()
                .filter(each -> goal.selection().services().contains(each.name()))
                .filter(each -> !each.follows().equals(Optional.of(goal.image())))
                .map(each -> skipped.formatted(each, each.image())))
        .toList();
  }

  /** The selected names, other than {@code *}, that no container has. */
  List<String> namesOfNoContainer() {
    return goal.selection().containers().stream()
        .filter(name -> !name.equals(Selection.ALL))
        .filter(name -> inventory.containers().stream().noneMatch(each -> each.name().equals(name)))
        .toList();
  }

  private List<String> projectsWith(String service) {
    return replicasOf(service).stream().map(Container::composeProject).distinct().sorted().toList();
  }

  private List<Container> replicasOf(String service) {
    return ours().stream().filter(each -> each.composeService().equals(service)).toList();
  }

  private List<Container> ours() {
    return inventory.madeFrom(goal.names());
  }
}
