package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Inspection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One service in the output of {@code compose config}. Without interpolation, that output can keep
 * the short forms of the files. It holds the user's secrets, so it is never shown. See
 * https://github.com/compose-spec/compose-spec/blob/main/05-services.md
 */
record ComposeDefinition(JsonNode project, String name) {
  private static final Map<String, String> NAMESPACES =
      Map.of("network_mode", "NetworkMode", "ipc", "IpcMode", "pid", "PidMode");

  /** The fields of a container's {@code Config} that an image has a default for, by their keys. */
  private static final Map<String, String> SETTINGS =
      Map.ofEntries(
          Map.entry("/user", "User"),
          Map.entry("/working_dir", "WorkingDir"),
          Map.entry("/stop_signal", "StopSignal"),
          Map.entry("/entrypoint", "Entrypoint"),
          Map.entry("/command", "Cmd"),
          Map.entry("/healthcheck/test", "Healthcheck.Test"),
          Map.entry("/healthcheck/interval", "Healthcheck.Interval"),
          Map.entry("/healthcheck/timeout", "Healthcheck.Timeout"),
          Map.entry("/healthcheck/retries", "Healthcheck.Retries"),
          Map.entry("/healthcheck/start_period", "Healthcheck.StartPeriod"),
          Map.entry("/healthcheck/start_interval", "Healthcheck.StartInterval"));

  JsonNode json() {
    return project.path("services").path(name);
  }

  /** The settings that it overrides the image with, in the words of {@link ImageDefaults}. */
  Stream<String> settings() {
    return Stream.of(
            SETTINGS.entrySet().stream()
                .filter(each -> !json().at(each.getKey()).isMissingNode())
                .filter(each -> !json().at(each.getKey()).isNull())
                .map(Map.Entry::getValue),
            keys("environment").map(key -> "Env." + key),
            keys("labels").map(key -> "Labels." + key),
            Json.elements(json().path("expose")).stream()
                .map(JsonNode::asText)
                .map(port -> "ExposedPorts." + (port.contains("/") ? port : port + "/tcp")))
        .flatMap(Function.identity());
  }

  /** The keys of a field that is a map, or a list of {@code KEY=VALUE}. */
  Stream<String> keys(String field) {
    JsonNode value = json().path(field);
    return value.isArray()
        ? Json.strings(value).stream().map(entry -> entry.split("=", 2)[0])
        : value.properties().stream().map(Map.Entry::getKey);
  }

  /** Its lifecycle hooks, by their keys. */
  ObjectNode hooks() {
    return json().<ObjectNode>deepCopy().retain("pre_start", "post_start", "pre_stop");
  }

  boolean fixesAddressOn(String network) {
    return json().path("networks").properties().stream()
        .filter(
            use ->
                network.equals(Json.text(project.path("networks").path(use.getKey()).path("name"))))
        .anyMatch(use -> use.getValue().has("ipv4_address") || use.getValue().has("ipv6_address"));
  }

  /** The paths of the configs and secrets that Compose has written into the container. */
  List<String> writtenFiles(Inspection container) {
    List<String> mounted =
        Mount.of(container.json().path("Mounts")).stream().map(Mount::target).toList();
    return Stream.of(
            writtenFiles("configs", "/"),
            writtenFiles("secrets", "/run/secrets/"),
            Stream.of("/run/secrets/docker/config.json")
                .filter(any -> json().has("use_api_socket")))
        .flatMap(Function.identity())
        .filter(path -> !mounted.contains(Mount.absolute(path)))
        .toList();
  }

  /** One field of each config and secret that it uses. */
  List<String> ofSources(String field) {
    return Stream.of("configs", "secrets")
        .flatMap(
            kind ->
                Json.elements(json().path(kind)).stream()
                    .map(use -> project.path(kind).path(sourceOf(use))))
        .map(source -> Json.text(source.path(field)))
        .filter(value -> !value.isEmpty())
        .toList();
  }

  /**
   * Its fields that name other services, with the containers that stood for those when {@code
   * replica} was created. Compose hashes them in that form.
   */
  ObjectNode references(Inspection replica, Containers containers) {
    ObjectNode references = Json.object();
    JsonNode host = replica.json().path("HostConfig");
    NAMESPACES.forEach(
        (key, setting) ->
            Dependants.joined(host.path(setting))
                .filter(id -> mayBe(Json.text(json().path(key)), id, containers))
                .ifPresent(id -> references.put(key, Recreation.JOINS + id)));
    if (host.path("VolumesFrom").size() == json().path("volumes_from").size()
        && !host.path("VolumesFrom").isEmpty()) {
      references.set("volumes_from", host.path("VolumesFrom"));
    }
    return references;
  }

  @Override
  public String toString() {
    return "the definition of " + name;
  }

  private Stream<String> writtenFiles(String kind, String directory) {
    return Json.elements(json().path(kind)).stream()
        .map(use -> use.has("target") ? Json.text(use.path("target")) : sourceOf(use))
        .map(target -> target.startsWith("/") ? target : directory + target);
  }

  private static String sourceOf(JsonNode use) {
    return Json.text(use.isTextual() ? use : use.path("source"));
  }

  /** A container that is gone has been replaced by this update. */
  private static boolean mayBe(String declared, String id, Containers containers) {
    return declared.startsWith("service:")
        && containers
            .find(id)
            .map(found -> "service:" + found.container().label(ComposeService.SERVICE))
            .map(declared::equals)
            .orElse(true);
  }
}
