package io.github.dockerdigest.engine;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Platform;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;

/** The swarm that this engine manages, if any. */
public final class Swarm {
  private final Api api;
  private final Supplier<EngineInfo> info;

  /** The platforms of a swarm's nodes, and whether this one leads them. */
  public record Nodes(List<Platform> platforms, boolean leader) {}

  Swarm(Api api, Supplier<EngineInfo> info) {
    this.api = api;
    this.info = info;
  }

  /** None, unless this engine is a manager. */
  public List<Service> services() {
    if (info.get().swarmNode().isEmpty()) {
      return List.of();
    }
    return Json.elements(api.json(Call.to("list its services", "GET", "/services"))).stream()
        .map(Service::new)
        .sorted(Comparator.comparing(Service::name))
        .toList();
  }

  public Nodes nodes() {
    List<JsonNode> nodes = Json.elements(api.json(Call.to("list its nodes", "GET", "/nodes")));
    return new Nodes(
        nodes.stream()
            .map(node -> node.at("/Description/Platform"))
            .filter(platform -> platform.has("OS"))
            .map(
                platform ->
                    EngineInfo.platform(
                        Json.text(platform.path("OS")), Json.text(platform.path("Architecture"))))
            .distinct()
            .sorted(Comparator.comparing(Platform::toString))
            .toList(),
        nodes.stream()
            .filter(node -> Json.text(node.path("ID")).equals(info.get().swarmNode()))
            .anyMatch(node -> node.at("/ManagerStatus/Leader").asBoolean()));
  }
}
