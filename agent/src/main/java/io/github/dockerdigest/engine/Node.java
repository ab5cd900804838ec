package io.github.dockerdigest.engine;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Platform;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** A swarm node, as the engine returns it. */
public record Node(JsonNode json) {
  private static final Map<String, String> ATTRIBUTES =
      Map.of(
          "node.id", "/ID",
          "node.hostname", "/Description/Hostname",
          "node.role", "/Spec/Role",
          "node.platform.os", "/Description/Platform/OS",
          "node.platform.arch", "/Description/Platform/Architecture");
  private static final Map<String, String> LABELS =
      Map.of("node.labels.", "/Spec/Labels", "engine.labels.", "/Description/Engine/Labels");

  public String id() {
    return Json.text(json.path("ID"));
  }

  public boolean isLeader() {
    return json.at("/ManagerStatus/Leader").asBoolean();
  }

  /** False if the node is paused, drained or down. */
  public boolean acceptsTasks() {
    return Json.text(json.at("/Spec/Availability")).equals("active")
        && Json.text(json.at("/Status/State")).equals("ready");
  }

  /** Empty until the node has reported its platform. */
  public Optional<Platform> platform() {
    return Optional.of(json.at("/Description/Platform"))
        .filter(platform -> platform.has("OS"))
        .map(
            platform ->
                EngineInfo.platform(
                    Json.text(platform.path("OS")), Json.text(platform.path("Architecture"))));
  }

  /**
   * Whether the node matches a platform of a service's placement. An empty field matches any value.
   */
  public boolean runs(JsonNode wanted) {
    String os = Json.text(wanted.path("OS"));
    String architecture = Json.text(wanted.path("Architecture"));
    return platform()
        .filter(nodePlatform -> os.isEmpty() || os.equals(nodePlatform.os()))
        .filter(
            nodePlatform ->
                architecture.isEmpty()
                    || EngineInfo.platform(nodePlatform.os(), architecture)
                        .architecture()
                        .equals(nodePlatform.architecture()))
        .isPresent();
  }

  /** The node's total of {@code NanoCPUs} or {@code MemoryBytes}. */
  public long capacity(String resource) {
    return json.at("/Description/Resources").path(resource).asLong();
  }

  /**
   * The value that a placement constraint tests; empty for an unknown key. See
   * https://docs.docker.com/reference/cli/docker/service/create/#constraint
   */
  public Optional<String> attribute(String key) {
    String lower = key.toLowerCase(Locale.ROOT);
    return LABELS.entrySet().stream()
        .filter(labels -> lower.startsWith(labels.getKey()))
        .map(labels -> json.at(labels.getValue()).path(key.substring(labels.getKey().length())))
        .findFirst()
        .or(() -> Optional.ofNullable(ATTRIBUTES.get(lower)).map(json::at))
        .map(Json::text);
  }

  @Override
  public String toString() {
    return "node " + Text.printable(Json.text(json.at("/Description/Hostname")));
  }
}
