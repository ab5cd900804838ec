package io.github.dockerdigest.plan;

import io.github.dockerdigest.inventory.Container;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The {@code depends_on} of a host's Compose services, which Compose copies into a label. See
 * https://github.com/compose-spec/compose-spec/blob/main/05-services.md#depends_on
 */
public final class ComposeDependencies {
  private static final String LABEL = "com.docker.compose.depends_on";

  /** {@code awaitsCompletion} is true if the service is a job that must end with status 0. */
  private record Dependency(String service, boolean awaitsCompletion) {}

  private final Map<String, List<Dependency>> direct = new HashMap<>();

  public ComposeDependencies(List<Container> containers) {
    for (Container container : containers) {
      if (hasAny(container)) {
        direct.put(
            serviceOf(container),
            Stream.of(container.label(LABEL).split(",", -1))
                .map(entry -> List.of(entry.split(":", -1)))
                .map(
                    fields ->
                        new Dependency(
                            container.composeProject() + "/" + fields.get(0),
                            fields.contains("service_completed_successfully")))
                .toList());
      }
    }
  }

  /** The plans of one run share their inventory. */
  public static ComposeDependencies of(Collection<ImagePlan> plans) {
    return new ComposeDependencies(
        plans.stream()
            .findFirst()
            .map(plan -> plan.observed().inventory().containers())
            .orElse(List.of()));
  }

  /** Whether the plan updates a project that has dependencies. */
  public static boolean mayOrder(ImagePlan plan) {
    List<String> projects = plan.containersDue().stream().map(Container::composeProject).toList();
    return plan.observed().inventory().containers().stream()
        .anyMatch(each -> hasAny(each) && projects.contains(each.composeProject()));
  }

  public static boolean hasAny(Container container) {
    return !container.composeService().isEmpty() && !container.label(LABEL).isEmpty();
  }

  /**
   * Whether one of the containers needs {@code job} to complete first, also through other services.
   */
  boolean awaitJob(List<Container> containers, Container job) {
    return allOf(containers).contains(new Dependency(serviceOf(job), true));
  }

  /**
   * Whether one of the containers depends on one of the {@code others}, also through other
   * services.
   */
  public boolean dependOn(List<Container> containers, List<Container> others) {
    List<String> services = others.stream().map(ComposeDependencies::serviceOf).toList();
    return allOf(containers).stream()
        .anyMatch(dependency -> services.contains(dependency.service()));
  }

  /**
   * Moves each item's dependencies in front of it. In a cycle, the item that comes first goes last.
   */
  public <T> List<T> sort(List<T> items, Function<T, List<Container>> containersOf) {
    Set<T> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<T> sorted = new ArrayList<>();
    items.forEach(item -> place(item, items, containersOf, seen, sorted));
    return sorted;
  }

  private <T> void place(
      T item,
      List<T> items,
      Function<T, List<Container>> containersOf,
      Set<T> seen,
      List<T> sorted) {
    if (seen.add(item)) {
      List<Container> own = containersOf.apply(item);
      items.stream()
          .filter(
              other ->
                  own.stream().anyMatch(ComposeDependencies::hasAny)
                      && dependOn(own, containersOf.apply(other)))
          .forEach(other -> place(other, items, containersOf, seen, sorted));
      sorted.add(item);
    }
  }

  private Set<Dependency> allOf(List<Container> containers) {
    Set<Dependency> found = new HashSet<>();
    Deque<String> queue =
        new ArrayDeque<>(containers.stream().map(ComposeDependencies::serviceOf).toList());
    while (!queue.isEmpty()) {
      direct.getOrDefault(queue.remove(), List.of()).stream()
          .filter(found::add)
          .forEach(dependency -> queue.add(dependency.service()));
    }
    return found;
  }

  private static String serviceOf(Container container) {
    return container.composeProject() + "/" + container.composeService();
  }
}
