package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Inspection;
import java.util.List;
import java.util.Optional;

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

  static boolean names(String nameOrId, String name, String id) {
    return nameOrId.equals(name) || (nameOrId.length() >= 12 && id.startsWith(nameOrId));
  }
}
