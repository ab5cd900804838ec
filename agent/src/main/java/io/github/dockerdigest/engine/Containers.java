package io.github.dockerdigest.engine;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.inventory.Container;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The engine's containers. */
public final class Containers {
  private static final int CONCURRENT_INSPECTS = 8;
  private static final long DEFAULT_STOP_SECONDS = 10;
  private static final Duration LONGEST_STOP = Duration.ofHours(1);

  private static final ApiVersion LAST_WITH_CONFIG_MAC = new ApiVersion(1, 51);

  private final Api api;

  Containers(Api api) {
    this.api = api;
  }

  /** All containers that have an image, including stopped ones, sorted by name. */
  public List<Container> list() {
    return Threads.map(entries(listAll()), CONCURRENT_INSPECTS, this::listed).stream()
        .flatMap(Optional::stream)
        .sorted(Comparator.comparing(Container::name))
        .toList();
  }

  public Map<Digest, List<String>> idsByImage() {
    return entries(listAll()).stream()
        .collect(
            Collectors.groupingBy(
                entry -> Images.id(entry.path("ImageID")),
                Collectors.mapping(entry -> Json.text(entry.path("Id")), Collectors.toList())));
  }

  public List<String> ids() {
    return ids(listAll());
  }

  /** The ids of the {@code count} containers that were created last, newest first. */
  public List<String> newestIds(int count) {
    return Json.elements(api.json(listAll().query("limit", count))).stream()
        .map(entry -> Json.text(entry.path("Id")))
        .toList();
  }

  /** The containers whose name matches one of the regular expressions. */
  public List<Inspection> withNameMatching(List<String> patterns) {
    return inspectAll(ids(listAll().query("filters", Json.string(Map.of("name", patterns)))));
  }

  /** The containers that have all of the labels, each given as {@code key=value}. */
  public List<Inspection> withLabels(List<String> labels) {
    return inspectAll(ids(listAll().query("filters", Json.string(Map.of("label", labels)))));
  }

  /** Sorted by name. Omits containers that {@link #list} omits, or that cannot be inspected. */
  public List<Inspection> inspectAll(Collection<String> ids) {
    return Threads.map(ids, CONCURRENT_INSPECTS, id -> inspectOrWarn(id, id)).stream()
        .flatMap(Optional::stream)
        .filter(found -> isUsable(found.json().path("Image"), found.state()))
        .sorted(Comparator.comparing(Inspection::name))
        .toList();
  }

  public Optional<Inspection> find(String id) {
    return api.find(inspect(id)).map(Inspection::new);
  }

  /**
   * The MAC address that the user set on the main network; empty if the engine chooses it. API 1.52
   * removed the only field that tells those two cases apart, so a newer engine is asked at 1.51.
   */
  public String configuredMac(Inspection container) {
    JsonNode inspect = container.json();
    if (api.ping().version().atLeast(LAST_WITH_CONFIG_MAC.minor() + 1)) {
      try {
        inspect = api.jsonAt(LAST_WITH_CONFIG_MAC, inspect(container.id()));
      } catch (EngineRefusal versionTooOld) {
        String main = container.mainNetwork();
        return Json.text(inspect.at("/NetworkSettings/Networks").path(main).path("MacAddress"));
      }
    }
    return Json.text(inspect.at("/Config/MacAddress"));
  }

  /** Matches only the name. The engine would also match the start of another container's id. */
  public Optional<Inspection> named(String name) {
    return find(name).filter(found -> found.name().equals(name));
  }

  public void create(String name, JsonNode specification, @Nullable Platform platform) {
    Call call =
        Call.to("create container " + name, "POST", "/containers/create")
            .query("name", name)
            .sending(specification);
    api.json(platform == null ? call : call.query("platform", platform));
  }

  public void connect(Inspection container, String network, JsonNode endpoint) {
    api.json(
        Call.to("connect " + container + " to " + network, "POST", "/networks/%s/connect", network)
            .sending(
                Json.object().put("Container", container.id()).set("EndpointConfig", endpoint)));
  }

  public void disconnect(Inspection container, String network) {
    api.json(
        Call.to(
                "disconnect " + container + " from " + network,
                "POST",
                "/networks/%s/disconnect",
                network)
            .sending(Json.object().put("Container", container.id())));
  }

  public void start(String name) {
    api.json(Call.to("start container " + name, "POST", "/containers/%s/start", name));
  }

  public void start(Inspection container) {
    api.json(containerCall("start", container));
  }

  /** Uses the container's own stop signal and timeout. Succeeds if the container is gone. */
  public void stop(Inspection container) {
    api.find(stopCall("stop", container));
  }

  public void restart(Inspection container) {
    api.json(stopCall("restart", container));
  }

  public Exec exec(
      Inspection container, List<String> command, Map<String, String> variables, Duration timeout) {
    return Exec.run(api, container, command, variables, timeout);
  }

  public void rename(Inspection container, String name) {
    api.json(containerCall("rename", container).query("name", name));
  }

  public void setRestartPolicy(Inspection container, JsonNode policy) {
    api.json(
        containerCall("update", container).sending(Json.object().set("RestartPolicy", policy)));
  }

  /** Removes the container and keeps its volumes. Succeeds if the container is gone. */
  public void remove(Inspection container) {
    api.find(delete(container));
  }

  /**
   * Kills the container if it is running, and also removes its anonymous volumes. Volumes that it
   * mounts by name stay. Succeeds if the container is gone.
   */
  public void removeWithOwnVolumes(Inspection container) {
    api.find(delete(container).query("v", true).query("force", true));
  }

  /**
   * The last lines of the container's log; none if the log driver cannot be read or the container
   * is gone.
   */
  public List<String> lastLogLines(Inspection container, int count) {
    Call call =
        Call.to("read the log of " + container, "GET", "/containers/%s/logs", container.id());
    try {
      return Logs.last(api, call, count, container.json().at("/Config/Tty").asBoolean());
    } catch (AgentException unavailable) {
      return List.of();
    }
  }

  private Call stopCall(String verb, Inspection container) {
    long seconds = container.json().at("/Config/StopTimeout").asLong(DEFAULT_STOP_SECONDS);
    Duration grace = seconds < 0 ? LONGEST_STOP : Duration.ofSeconds(seconds);
    return containerCall(verb, container).within(grace.plus(api.timeout()));
  }

  private static Call listAll() {
    return Call.to("list its containers", "GET", "/containers/json").query("all", true);
  }

  private List<JsonNode> entries(Call list) {
    return Json.elements(api.json(list)).stream()
        .filter(entry -> isUsable(entry.path("ImageID"), Json.text(entry.path("State"))))
        .toList();
  }

  private List<String> ids(Call list) {
    return entries(list).stream().map(entry -> Json.text(entry.path("Id"))).toList();
  }

  /** Podman shows "sha256:" for a container with no image, such as a pod's infra container. */
  private static boolean isUsable(JsonNode imageId, String state) {
    return !Set.of("", "sha256:").contains(Json.text(imageId))
        && !Set.of("removing", "dead").contains(state);
  }

  private static Call inspect(String id) {
    return Call.to("inspect container " + id, "GET", "/containers/%s/json", id);
  }

  private static Call delete(Inspection container) {
    return Call.to("remove " + container, "DELETE", "/containers/%s", container.id());
  }

  private static Call containerCall(String verb, Inspection container) {
    return Call.to(verb + " " + container, "POST", "/containers/%s/" + verb, container.id());
  }

  /**
   * Converts an entry of {@code docker ps}. If the container's tag now points at another image, the
   * entry has only an image id, and it takes {@code docker inspect} to get the tag.
   */
  private Optional<Container> listed(JsonNode entry) {
    String name =
        Json.strings(entry.path("Names")).stream()
            .filter(candidate -> candidate.lastIndexOf('/') == 0)
            .findFirst()
            .orElse("/")
            .substring(1);
    if (name.isEmpty()) {
      return Optional.empty();
    }
    Container container =
        Container.of(
            Json.text(entry.path("Id")),
            name,
            Json.text(entry.path("Image")),
            Images.id(entry.path("ImageID")),
            Json.stringMap(entry.path("Labels")),
            Json.text(entry.path("State")));
    return container.reference().isPresent()
        ? Optional.of(container.asListed())
        : inspectOrWarn(container.id(), name).map(Inspection::container);
  }

  /** One damaged container must not hide the others. */
  private Optional<Inspection> inspectOrWarn(String id, String name) {
    try {
      return find(id);
    } catch (EngineRefusal refusal) {
      LoggerFactory.getLogger(Containers.class)
          .warn(
              "skipping container {}: the engine could not inspect it: {}; remove or recreate it",
              name,
              refusal.reason());
      return Optional.empty();
    }
  }
}
