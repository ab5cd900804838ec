package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.inventory.Container;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The dependencies between the host's containers: shared namespaces, {@code --volumes-from}, links
 * and {@code depends_on}. Each container is inspected once, because its dependencies cannot change.
 * Safe for concurrent use.
 */
final class Dependants {
  private static final int PAGE_SIZE = 4;

  private final Containers containers;
  private volatile long refreshes;
  private final Set<String> seenIds = new HashSet<>();

  /** The workload of each container, by the container's name and by its short id. */
  private final Map<String, String> workloads = new HashMap<>();

  /** The names or ids that a container's settings refer to, by its id. */
  private final Map<String, List<String>> references = new ConcurrentHashMap<>();

  /** The workloads that must be recreated with each workload. Each pair is stored both ways. */
  private final Map<String, Set<String>> recreatedTogether = new HashMap<>();

  /** The other dependencies, which only forbid concurrent updates. Also stored both ways. */
  private final Map<String, Set<String>> dependent = new HashMap<>();

  Dependants(Containers containers) {
    this.containers = containers;
  }

  /** The id or name in a setting such as {@code container:db}. */
  static Optional<String> joined(JsonNode setting) {
    return Optional.of(Json.text(setting))
        .filter(mode -> mode.startsWith(CreateRequest.CONTAINER_PREFIX))
        .map(mode -> mode.substring(CreateRequest.CONTAINER_PREFIX.length()));
  }

  /** The ids or names of the containers whose namespaces {@code container} joins. */
  static List<String> joinedBy(Inspection container) {
    return CreateRequest.NAMESPACE_SETTINGS.stream()
        .flatMap(setting -> joined(container.json().path("HostConfig").path(setting)).stream())
        .toList();
  }

  /**
   * Whether a container whose namespace it joins was removed, or restarted while it was running.
   */
  static boolean hasLostNamespace(Inspection container, Containers containers) {
    return joinedBy(container).stream()
        .map(containers::find)
        .anyMatch(
            joined ->
                joined.isEmpty()
                    || (container.running()
                        && joined.get().startedAt().isAfter(container.startedAt())));
  }

  /** The ids or names in its {@code --volumes-from}. */
  static List<String> volumesFrom(Inspection container) {
    return beforeColon(Json.strings(container.json().at("/HostConfig/VolumesFrom")));
  }

  static boolean names(String nameOrId, String name, String id) {
    return nameOrId.equals(name) || (nameOrId.length() >= 12 && id.startsWith(nameOrId));
  }

  /** Adds the containers that were created since the last call. The newest few usually suffice. */
  void refresh() {
    long before = refreshes;
    synchronized (this) {
      // A refresh that began while this thread was waiting has seen all the containers that this
      // thread needs.
      if (refreshes == before) {
        refreshes = before + 1;
        addNewContainers();
      }
    }
  }

  private void addNewContainers() {
    List<String> ids = seenIds.isEmpty() ? containers.ids() : containers.newestIds(PAGE_SIZE);
    for (int count = PAGE_SIZE; ids.size() == count && !seenIds.contains(ids.get(count - 1)); ) {
      count *= PAGE_SIZE;
      ids = containers.newestIds(count);
    }
    List<Inspection> added =
        containers.inspectAll(ids.stream().filter(id -> !seenIds.contains(id)).toList());
    seenIds.addAll(ids);
    for (Inspection container : added) {
      String workload = workloadOf(container.container());
      workloads.put(container.name(), workload);
      workloads.put(shortId(container.id()), workload);
    }
    added.forEach(this::addDependencies);
  }

  /** The containers that share the given container's network, PID or IPC namespace. */
  List<Inspection> joining(Inspection target) {
    return referringTo(target, Dependants::joinedBy);
  }

  /** The containers with a legacy {@code --link} to the given container. */
  List<Inspection> linking(Inspection target) {
    return referringTo(target, Dependants::links);
  }

  /** The containers that have the given container in their {@code --volumes-from}. */
  List<Inspection> mountingVolumesOf(Inspection target) {
    return referringTo(target, Dependants::volumesFrom);
  }

  /** Splits {@code list} into groups whose members must be recreated together. */
  synchronized List<List<Inspection>> groups(List<Inspection> list) {
    Map<Set<String>, List<Inspection>> groups = new LinkedHashMap<>();
    for (Inspection container : list) {
      groups
          .computeIfAbsent(groupOf(container.container()), group -> new ArrayList<>())
          .add(container);
    }
    return List.copyOf(groups.values());
  }

  /**
   * Returns a lock key for each workload that is recreated with the given container, and for each
   * of their dependencies. So two services that depend on one database share a key with the
   * database, but not with each other.
   */
  synchronized Set<String> lockKeys(Container container) {
    if (!seenIds.contains(container.id())) {
      refresh();
    }
    Set<String> keys = new TreeSet<>();
    for (String workload : groupOf(container)) {
      keys.add(workload);
      dependent
          .getOrDefault(workload, Set.of())
          .forEach(other -> keys.add(pairKey(workload, other)));
    }
    return keys;
  }

  /** A lock key for two workloads, which is the same in either order. */
  static String pairKey(String one, String other) {
    return one.compareTo(other) < 0 ? one + " and " + other : other + " and " + one;
  }

  private Set<String> groupOf(Container container) {
    Set<String> group = new HashSet<>();
    Deque<String> queue = new ArrayDeque<>(List.of(workloadOf(container)));
    while (!queue.isEmpty()) {
      String workload = queue.remove();
      if (group.add(workload)) {
        queue.addAll(recreatedTogether.getOrDefault(workload, Set.of()));
      }
    }
    return group;
  }

  private void addDependencies(Inspection inspection) {
    Container container = inspection.container();
    String workload = workloadOf(container);
    boolean isService = ComposeService.of(container).isPresent();
    List<String> joined = joinedBy(inspection);
    List<String> volumes = volumesFrom(inspection);
    List<String> links = links(inspection);
    joined.forEach(target -> connect(recreatedTogether, workload, workloadNamed(target)));
    // Compose recreates a service together with the service whose volumes it mounts.
    volumes.forEach(
        target ->
            connect(isService ? recreatedTogether : dependent, workload, workloadNamed(target)));
    links.forEach(target -> connect(dependent, workload, workloadNamed(target)));
    String dependsOn = container.label("com.docker.compose.depends_on");
    if (isService && !dependsOn.isEmpty()) {
      beforeColon(List.of(dependsOn.split(",", -1)))
          .forEach(
              service -> connect(dependent, workload, container.composeProject() + "/" + service));
    }
    List<String> targets = Stream.of(joined, volumes, links).flatMap(List::stream).toList();
    if (!targets.isEmpty()) {
      references.put(container.id(), targets);
    }
  }

  private List<Inspection> referringTo(
      Inspection target, Function<Inspection, List<String>> setting) {
    String name = target.name();
    Predicate<List<String>> namesTarget =
        list -> list.stream().anyMatch(each -> names(each, name, target.id()));
    List<String> candidates =
        references.entrySet().stream()
            .filter(each -> namesTarget.test(each.getValue()))
            .map(Map.Entry::getKey)
            .toList();
    return containers.inspectAll(candidates).stream()
        .filter(each -> namesTarget.test(setting.apply(each)))
        .toList();
  }

  private String workloadNamed(String nameOrId) {
    return workloads.getOrDefault(nameOrId, workloads.getOrDefault(shortId(nameOrId), nameOrId));
  }

  /** A name that stays the same if the container is replaced. */
  private static String workloadOf(Container container) {
    return ComposeService.of(container)
        .map(service -> service.project() + "/" + service.name())
        .orElse(TempNames.original(container.name()));
  }

  private static void connect(Map<String, Set<String>> pairs, String one, String other) {
    pairs.computeIfAbsent(one, key -> new HashSet<>()).add(other);
    pairs.computeIfAbsent(other, key -> new HashSet<>()).add(one);
  }

  /** The engine shows each link as {@code /target:/container/alias}. */
  private static List<String> links(Inspection container) {
    return beforeColon(Json.strings(container.json().at("/HostConfig/Links"))).stream()
        .map(name -> name.replaceFirst("^/", ""))
        .toList();
  }

  private static List<String> beforeColon(List<String> entries) {
    return entries.stream().map(entry -> entry.split(":", 2)[0]).toList();
  }

  private static String shortId(String id) {
    return id.substring(0, Math.min(12, id.length()));
  }
}
