package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.inventory.Container;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The {@code depends_on} of a host's Compose services, which Compose copies into a label. See
 * https://github.com/compose-spec/compose-spec/blob/main/05-services.md#depends_on
 */
public final class ComposeDependencies {
  private static final String LABEL = "com.docker.compose.depends_on";

  /**
   * One entry of the label, {@code SERVICE:CONDITION:RESTART}.
   *
   * @param awaitsCompletion whether the service is a job that must end with status 0
   * @param restart whether the dependant restarts after the service is updated
   */
  private record Dependency(String service, boolean awaitsCompletion, boolean restart) {}

  private final List<Container> all;
  private final Map<String, List<Dependency>> direct = new HashMap<>();

  public ComposeDependencies(List<Container> containers) {
    this.all = containers;
    containers.stream()
        .filter(ComposeDependencies::hasAny)
        .forEach(each -> direct.put(serviceOf(each), parse(each)));
  }

  public static boolean hasAny(Container container) {
    return !container.composeService().isEmpty() && !container.label(LABEL).isEmpty();
  }

  /** The containers that these depend on, also through other services. */
  public List<Container> dependenciesOf(List<Container> containers) {
    return containersOf(allOf(containers).stream());
  }

  /** The one-shot containers (jobs) that must complete before these containers start. */
  public List<Container> jobsAwaitedBy(List<Container> containers) {
    return containersOf(allOf(containers).stream().filter(Dependency::awaitsCompletion));
  }

  /** Whether any container has {@code depends_on} for one of these. */
  public boolean haveDependants(List<Container> containers) {
    List<String> services = containers.stream().map(ComposeDependencies::serviceOf).toList();
    return direct.values().stream()
        .flatMap(List::stream)
        .anyMatch(each -> services.contains(each.service()));
  }

  /** The containers that {@code dependant} names with {@code restart: true}. */
  public List<Container> restartTriggersOf(Container dependant) {
    return containersOf(
        direct.getOrDefault(serviceOf(dependant), List.of()).stream().filter(Dependency::restart));
  }

  /** Moves each workload behind those that it depends on. Throws if there is a cycle. */
  public List<Workload> sort(List<Workload> workloads) {
    if (direct.isEmpty()) {
      return workloads;
    }
    Map<String, List<String>> required = new HashMap<>();
    for (Workload workload : workloads) {
      List<Container> own =
          all.stream().filter(each -> each.name().equals(workload.name())).toList();
      List<Container> dependencies = dependenciesOf(own);
      if (!Collections.disjoint(own, dependencies)) {
        throw cycleThrough(own.get(0), dependencies);
      }
      required.put(workload.name(), dependencies.stream().map(Container::name).toList());
    }
    return DependencyOrder.sort(
        workloads,
        (one, other) -> required.getOrDefault(one.name(), List.of()).contains(other.name()));
  }

  private AgentException cycleThrough(Container container, List<Container> dependencies) {
    String services =
        dependencies.stream()
            .filter(each -> dependenciesOf(List.of(each)).contains(container))
            .map(Container::composeService)
            .distinct()
            .collect(Collectors.joining(", "));
    return new AgentException(
        ErrorCode.DEPENDENCY_CYCLE,
        Text.printable(
            "depends_on forms a cycle in Compose project %s, through %s; remove one dependency, and run `docker compose up --detach --force-recreate`"
                .formatted(container.composeProject(), services)));
  }

  private List<Container> containersOf(Stream<Dependency> dependencies) {
    Set<String> services = dependencies.map(Dependency::service).collect(Collectors.toSet());
    return services.isEmpty()
        ? List.of()
        : all.stream().filter(each -> services.contains(serviceOf(each))).toList();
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

  private static List<Dependency> parse(Container container) {
    return Stream.of(container.label(LABEL).split(",", -1))
        .map(entry -> List.of(entry.split(":", -1)))
        .map(
            fields ->
                new Dependency(
                    container.composeProject() + "/" + fields.get(0),
                    fields.contains("service_completed_successfully"),
                    fields.lastIndexOf("true") == 2))
        .toList();
  }

  /** The container's service, as {@code PROJECT/SERVICE}. */
  public static String serviceOf(Container container) {
    return container.composeProject() + "/" + container.composeService();
  }
}
