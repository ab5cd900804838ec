package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Inspection;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The containers that are tied to another one's identity, and so break when it is replaced. */
final class Dependants {
  private final List<Inspection> all;

  Dependants(List<Inspection> all) {
    this.all = all;
  }

  /** The id or name in a setting such as {@code container:db}. */
  static Optional<String> joined(JsonNode setting) {
    return Optional.of(Json.text(setting))
        .filter(mode -> mode.startsWith(Recreation.JOINS))
        .map(mode -> mode.substring(Recreation.JOINS.length()));
  }

  /** The ids or names of those whose namespaces {@code container} joins. */
  static List<String> joinedBy(Inspection container) {
    return Recreation.JOINING.stream()
        .flatMap(setting -> joined(container.json().path("HostConfig").path(setting)).stream())
        .toList();
  }

  /** Those that share its network, PID or IPC namespace. */
  List<Inspection> joining(Inspection owner) {
    return all.stream()
        .filter(
            other ->
                joinedBy(other).stream().anyMatch(name -> names(name, owner.name(), owner.id())))
        .toList();
  }

  /** Those with a legacy link to it. */
  List<Inspection> linking(Inspection owner) {
    return all.stream()
        .filter(
            other ->
                Json.strings(other.json().at("/HostConfig/Links")).stream()
                    .anyMatch(link -> link.startsWith("/" + owner.name() + ":")))
        .toList();
  }

  /** Splits {@code containers} into groups, none of which is tied to another, even indirectly. */
  List<List<Inspection>> groups(List<Inspection> containers) {
    List<List<Inspection>> groups = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (Inspection container : containers) {
      if (!seen.contains(container.id())) {
        Set<String> tied = tiedTo(container);
        seen.addAll(tied);
        groups.add(containers.stream().filter(each -> tied.contains(each.id())).toList());
      }
    }
    return groups;
  }

  private Set<String> tiedTo(Inspection start) {
    Set<String> ids = new HashSet<>(Set.of(start.id()));
    Deque<Inspection> queue = new ArrayDeque<>(List.of(start));
    while (!queue.isEmpty()) {
      Inspection one = queue.remove();
      all.stream()
          .filter(other -> movesWith(one, other) || movesWith(other, one))
          .filter(other -> ids.add(other.id()))
          .forEach(queue::add);
    }
    return ids;
  }

  /** Compose also recreates a service together with the one whose volumes it mounts. */
  private static boolean movesWith(Inspection one, Inspection other) {
    return joinedBy(one).stream().anyMatch(name -> names(name, other.name(), other.id()))
        || ComposeService.of(one.container())
            .filter(
                service ->
                    service.includes(other.container())
                        || Json.strings(one.json().at("/HostConfig/VolumesFrom"))
                            .contains(other.id()))
            .isPresent();
  }

  static boolean names(String nameOrId, String name, String id) {
    return nameOrId.equals(name) || (nameOrId.length() >= 12 && id.startsWith(nameOrId));
  }
}
