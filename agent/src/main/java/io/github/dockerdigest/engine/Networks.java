package io.github.dockerdigest.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Content;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The engine's networks. */
public final class Networks {
  private static final List<String> IDENTITY = List.of("Name", "Driver", "Scope", "Attachable");
  private static final List<String> SETTINGS =
      List.of("EnableIPv4", "EnableIPv6", "IPAM", "Internal", "Options", "Labels");

  private final Api api;

  Networks(Api api) {
    this.api = api;
  }

  /** Whether a network with this name or id exists. */
  public boolean exists(String network) {
    return find(network).isPresent();
  }

  /** The request that would create this network again. */
  public Optional<ObjectNode> definition(String name) {
    return find(name)
        .map(
            inspect -> {
              // The engine rejects other settings together with --config-from.
              boolean inherits = !Json.text(inspect.at("/ConfigFrom/Network")).isEmpty();
              List<String> fields = new ArrayList<>(IDENTITY);
              fields.addAll(inherits ? List.of("ConfigFrom") : SETTINGS);
              return inspect.<ObjectNode>deepCopy().retain(fields);
            });
  }

  /**
   * When the engine last started, which is when it created its default bridge network. Empty if it
   * has no such network.
   */
  public Optional<Instant> engineStart() {
    return find("bridge").map(bridge -> Content.creationTime(Json.text(bridge.path("Created"))));
  }

  /**
   * The container's IPv4 address on a bridge network; empty for other networks, or if it is not
   * connected.
   */
  public Optional<String> bridgeAddress(String network, Inspection container) {
    return api.find(Call.to("inspect network " + network, "GET", "/networks/%s", network))
        .filter(found -> Json.text(found.path("Driver")).equals("bridge"))
        .map(
            found ->
                Json.text(found.path("Containers").path(container.id()).path("IPv4Address"))
                    .replaceFirst("/.*", ""))
        .filter(address -> !address.isEmpty());
  }

  public void create(JsonNode definition) {
    String name = Json.text(definition.path("Name"));
    api.json(Call.to("create network " + name, "POST", "/networks/create").sending(definition));
  }

  /** Uses the list call, because the inspect call also describes every container on the network. */
  private Optional<JsonNode> find(String network) {
    String filters = Json.string(Map.of("name", List.of(network), "scope", List.of("local")));
    return Json.elements(
            api.json(Call.to("list its networks", "GET", "/networks").query("filters", filters)))
        .stream()
        .filter(each -> Json.text(each.path("Name")).equals(network))
        .findFirst()
        .or(() -> api.find(Call.to("inspect network " + network, "GET", "/networks/%s", network)));
  }
}
