package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One service in the output of {@code compose config}. With {@code --no-interpolate}, a field can
 * still be in the short syntax of the Compose file. It holds the user's secrets, so it is never
 * shown. See https://github.com/compose-spec/compose-spec/blob/main/05-services.md
 */
record ComposeDefinition(JsonNode project, String name) {
  private static final Map<String, String> NAMESPACES =
      Map.of("network_mode", "NetworkMode", "ipc", "IpcMode", "pid", "PidMode");

  /** The {@code Config} fields that can have an image default, keyed by their Compose field. */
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

  /** These services of the same project, and all that they depend on. */
  List<ComposeDefinition> withDependencies(List<String> services) {
    List<String> names = new ArrayList<>(services);
    for (int index = 0; index < names.size(); index++) {
      project.path("services").path(names.get(index)).path("depends_on").properties().stream()
          .map(Map.Entry::getKey)
          .filter(other -> !names.contains(other))
          .forEach(names::add);
    }
    return names.stream().map(each -> new ComposeDefinition(project, each)).toList();
  }

  Optional<Reference> image() {
    return Reference.tryParse(Json.text(json().path("image")));
  }

  /** Empty if the service names no image. */
  Optional<NewDependency> asNewDependency() {
    // Compose also accepts an architecture alone, or an operating system alone.
    String typed = Json.text(json().path("platform"));
    Platform platform =
        typed.isEmpty() || typed.equals("linux")
            ? null
            : Platform.parse(typed.contains("/") ? typed : "linux/" + typed);
    boolean mayPull = !List.of("never", "build").contains(Json.text(json().path("pull_policy")));
    return image().map(image -> new NewDependency(image, platform, mayPull));
  }

  /** The image defaults that the service overrides, named as in {@link ImageDefaults#USER_SET}. */
  Stream<String> settings() {
    return Stream.of(
            SETTINGS.entrySet().stream()
                .filter(each -> !json().at(each.getKey()).isMissingNode())
                .filter(each -> !json().at(each.getKey()).isNull())
                .map(Map.Entry::getValue),
            entries("environment").keySet().stream().map(key -> "Env." + key),
            entries("labels").keySet().stream().map(key -> "Labels." + key),
            Json.elements(json().path("expose")).stream()
                .map(JsonNode::asText)
                .map(port -> "ExposedPorts." + (port.contains("/") ? port : port + "/tcp")))
        .flatMap(Function.identity());
  }

  /**
   * Reads a field that is a map, or a list of {@code KEY=VALUE}. A bare key gives {@code ${KEY}}.
   */
  Map<String, String> entries(String field) {
    Map<String, String> entries = new LinkedHashMap<>();
    for (String entry :
        json().path(field).isArray() ? Json.strings(json().path(field)) : List.<String>of()) {
      String[] parts = entry.split("=", 2);
      entries.put(parts[0], parts.length == 2 ? parts[1] : "${" + entry + "}");
    }
    json()
        .path(field)
        .properties()
        .forEach(
            entry ->
                entries.put(entry.getKey(), entry.getValue().asText("${" + entry.getKey() + "}")));
    return entries;
  }

  /** Whether the container has each variable that has a value in this definition. */
  boolean hasEnvironmentOf(Inspection container) {
    Map<String, String> actual = container.environment();
    return entries("environment").entrySet().stream()
        .filter(entry -> ComposeVariables.namesIn(entry.getValue()).isEmpty())
        .allMatch(entry -> entry.getValue().replace("$$", "$").equals(actual.get(entry.getKey())));
  }

  /**
   * The variables that affect what Compose does for the service.
   *
   * @param recreate false if Compose only runs the hooks
   */
  Set<String> variables(boolean recreate) {
    // A pre_start hook runs in a new container.
    if (!recreate && !json().has("pre_start")) {
      return ComposeVariables.namesIn(Json.string(hooks()));
    }
    JsonNode deployed =
        json()
            .<ObjectNode>deepCopy()
            .without(List.of("build", "develop", "profiles", "depends_on", "pull_policy"));
    return ComposeVariables.namesIn(
        Json.string(List.of(deployed, volumes(), networks(), sourceFiles(), generatedFiles())));
  }

  /** The top-level definitions of the volumes that the service mounts. */
  List<JsonNode> volumes() {
    return Json.elements(json().path("volumes")).stream()
        .map(use -> project.path("volumes").path(sourceOf(use).split(":", 2)[0]))
        .filter(JsonNode::isObject)
        .toList();
  }

  /** The top-level definitions of the service's networks. */
  List<JsonNode> networks() {
    return (json().has("networks") ? entries("networks").keySet() : Set.of("default"))
        .stream().map(project.path("networks")::path).filter(JsonNode::isObject).toList();
  }

  /** The service's lifecycle hooks, keyed by name, such as {@code post_start}. */
  ObjectNode hooks() {
    return json().<ObjectNode>deepCopy().retain("pre_start", "post_start", "pre_stop");
  }

  boolean fixesAddressOn(String network) {
    return json().path("networks").properties().stream()
        .filter(
            use ->
                project.path("networks").path(use.getKey()).get("name") instanceof TextNode named
                    ? network.equals(named.asText())
                    : network.equals(use.getKey()) || network.endsWith("_" + use.getKey()))
        .anyMatch(use -> use.getValue().has("ipv4_address") || use.getValue().has("ipv6_address"));
  }

  /** The paths of the configs and secrets that Compose has written into the container. */
  List<String> writtenFiles(Inspection container) {
    List<String> mounted = Mount.of(container).stream().map(Mount::target).toList();
    return Stream.concat(
            configsAndSecrets().keySet().stream(),
            json().has("use_api_socket")
                ? Stream.of("/run/secrets/docker/config.json")
                : Stream.empty())
        .filter(path -> !mounted.contains(Mount.absolute(path)))
        .toList();
  }

  /** The content of each config and secret that is not mounted, by path. It can hold variables. */
  Map<String, String> generatedFiles() {
    Map<String, String> contents = new LinkedHashMap<>();
    configsAndSecrets()
        .forEach(
            (path, source) -> {
              if (source.has("environment")) {
                contents.put(path, "${" + Json.text(source.path("environment")) + "}");
              } else if (source.has("content")) {
                contents.put(path, Json.text(source.path("content")));
              }
            });
    return contents;
  }

  /** The files on the host that the service's configs and secrets are mounted from. */
  List<String> sourceFiles() {
    return configsAndSecrets().values().stream()
        .filter(source -> source.has("file"))
        .map(source -> Json.text(source.path("file")))
        .toList();
  }

  /**
   * The service's fields that name other services, with the container ids that they resolved to
   * when {@code replica} was created. Compose hashes them in that form.
   */
  ObjectNode references(Inspection replica, Containers containers) {
    ObjectNode references = Json.object();
    JsonNode host = replica.json().path("HostConfig");
    NAMESPACES.forEach(
        (key, setting) ->
            Dependants.joined(host.path(setting))
                .filter(id -> mayBelongTo(Json.text(json().path(key)), id, containers))
                .ifPresent(id -> references.put(key, CreateRequest.CONTAINER_PREFIX + id)));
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

  /**
   * The definitions of the service's configs and secrets, keyed by their paths in the container.
   */
  private Map<String, JsonNode> configsAndSecrets() {
    Map<String, JsonNode> sources = new LinkedHashMap<>();
    for (String kind : List.of("configs", "secrets")) {
      String directory = kind.equals("secrets") ? "/run/secrets/" : "/";
      for (JsonNode use : json().path(kind)) {
        String target = use.has("target") ? Json.text(use.path("target")) : sourceOf(use);
        sources.put(
            target.startsWith("/") ? target : directory + target,
            project.path(kind).path(sourceOf(use)));
      }
    }
    return sources;
  }

  private static String sourceOf(JsonNode use) {
    return Json.text(use.isTextual() ? use : use.path("source"));
  }

  /**
   * Whether container {@code id} can belong to the service in {@code declared}, a value such as
   * {@code service:db}. True for a missing container, as this update may have removed it.
   */
  private static boolean mayBelongTo(String declared, String id, Containers containers) {
    return declared.startsWith("service:")
        && containers
            .find(id)
            .map(found -> "service:" + found.container().label(ComposeService.SERVICE))
            .map(declared::equals)
            .orElse(true);
  }
}
