package io.github.dockerdigest.workload;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Inspection;
import java.util.List;

/**
 * The start-first strategy: puts a container in service while the one that it replaces still runs.
 * The engine's DNS answers with every running container that has an alias, healthy or not, so the
 * container gets its aliases only after it has passed the {@link HealthCheck}. The engine accepts
 * an alias only on a new connection to the network.
 *
 * @param template the container's settings, with the network aliases that it is to get
 */
record StartFirst(Containers containers, ContainerTemplate template) {
  /**
   * For a container that was started without its aliases. Afterwards the other container can stop.
   */
  void takeOver(Inspection container, HealthCheck health) {
    if (lacksNetwork(container)) {
      // An interrupted run saw it pass the health check, and disconnected it to add the aliases. It
      // cannot pass again without that network.
      addAliases(container);
    }
    health.await(container);
    addAliases(container);
    // A proxy needs this time to look the alias up again.
    health.awaitSettled(container);
  }

  void addAliases(Inspection container) {
    reconnect(container, template);
  }

  void removeAliases(Inspection container) {
    reconnect(container, template.withoutAliases());
  }

  private boolean lacksNetwork(Inspection container) {
    JsonNode networks = container.json().at("/NetworkSettings/Networks");
    return template.endpoints().entrySet().stream()
        .anyMatch(
            each -> !each.getValue().path("Aliases").isEmpty() && !networks.has(each.getKey()));
  }

  /** Also completes a reconnection that was interrupted. */
  private void reconnect(Inspection container, ContainerTemplate wanted) {
    Inspection now =
        containers
            .find(container.id())
            .orElseThrow(() -> new Unhealthy(container + " exited, and was removed", List.of()));
    wanted
        .endpoints()
        .forEach(
            (network, endpoint) -> {
              List<String> aliases =
                  Json.strings(requireNonNull(template.endpoints().get(network)).path("Aliases"));
              JsonNode actual = now.json().at("/NetworkSettings/Networks").path(network);
              boolean hasAliases = Json.strings(actual.path("Aliases")).containsAll(aliases);
              if (aliases.isEmpty()
                  || (actual.isObject() && hasAliases == endpoint.has("Aliases"))) {
                return;
              }
              if (actual.isObject()) {
                containers.disconnect(now, network);
              }
              containers.connect(now, network, endpoint);
            });
  }
}
