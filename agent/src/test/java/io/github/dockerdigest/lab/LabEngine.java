package io.github.dockerdigest.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A real Docker engine. */
public final class LabEngine implements AutoCloseable {
  private static final ThreadLocal<Map<ImageStore, LabEngine>> SHARED =
      ThreadLocal.withInitial(() -> new EnumMap<>(ImageStore.class));

  private final ImageStore store;
  private final Path directory = Lab.directory("engine");
  private final List<String> command;
  private final Map<String, String> variables;
  private Child process;
  private boolean inSwarm;

  /** Starts a separate engine, with extra arguments for dockerd. */
  public LabEngine(ImageStore store, String... arguments) {
    this(store, Map.of(), arguments);
  }

  public LabEngine(ImageStore store, Map<String, String> variables, String... arguments) {
    this.variables = variables;
    this.store = store;
    String script = Lab.file("scripts/lab/engine").toString();
    this.command = concat(List.of(script, store.toString(), directory.toString()), arguments);
    start();
  }

  /** Test classes run in parallel. The classes on one thread share its engines. */
  public static LabEngine shared(ImageStore store) {
    return SHARED.get().computeIfAbsent(store, LabEngine::new);
  }

  public ImageStore store() {
    return store;
  }

  /** The value for {@code DOCKER_HOST}. */
  public String host() {
    return "unix://" + directory.resolve("sock");
  }

  /** Runs the docker CLI, which must succeed, and returns its stdout without the last newline. */
  public String docker(String... arguments) {
    return tryDocker(arguments).succeeds().stdout().strip();
  }

  public Ran tryDocker(String... arguments) {
    return new Child(concat(List.of("docker"), arguments), Map.of("DOCKER_HOST", host())).finish();
  }

  /** Starts a container, pulling its image if it is missing, and returns its id. */
  public String run(String name, String image, String... options) {
    List<String> run = List.of("run", "--detach", "--stop-timeout=1", "--name", name);
    return docker(concat(concat(run, options), image).toArray(String[]::new));
  }

  /** The raw answer to a GET of the Engine API, which must succeed. */
  public JsonNode get(String target) {
    return call("GET", target).ok().json();
  }

  public JsonNode container(String name) {
    return get("/containers/" + name + "/json");
  }

  public JsonNode image(String name) {
    return get("/images/" + name + "/json");
  }

  public boolean hasImage(String name) {
    return call("GET", "/images/" + name + "/json").status() == 200;
  }

  public String containerId(String name) {
    return container(name).path("Id").asText();
  }

  /** The names of all containers, stopped ones too. */
  public List<String> containerNames() {
    return Json.elements(get("/containers/json?all=1")).stream()
        .map(container -> container.at("/Names/0").asText().substring(1))
        .toList();
  }

  /** The version that a running container of a {@link TestImage} reads from its own files. */
  public String versionServedBy(String container) {
    return docker("exec", container, "cat", "/version");
  }

  public String versionOf(String image) {
    return image(image).at("/Config/Labels").path(TestImage.VERSION_LABEL).asText();
  }

  public WireResponse send(WireRequest request) throws IOException {
    return Wire.send(UnixDomainSocketAddress.of(directory.resolve("sock")), request);
  }

  /** Makes the engine a swarm of one node, until the next {@link #reset}. */
  public void joinSwarm() {
    if (!inSwarm) {
      String address = "127.0.0.1:" + Lab.freePort();
      docker("swarm", "init", "--advertise-addr", address, "--listen-addr", address);
      inSwarm = true;
    }
  }

  /**
   * As {@code docker system prune --volumes}, which before Docker 23 also removes named volumes.
   */
  public void prune(boolean allImages) {
    call("POST", "/containers/prune").ok();
    call("POST", "/networks/prune").ok();
    call("POST", "/v1.41/volumes/prune").ok();
    String filters = URLEncoder.encode("{\"dangling\":[\"" + !allImages + "\"]}", UTF_8);
    call("POST", "/images/prune?filters=" + filters).ok();
  }

  public void restart() {
    whileStopped(() -> {});
  }

  public void whileStopped(Runnable action) {
    process.stop();
    try {
      action.run();
    } finally {
      start();
    }
  }

  /** Removes everything that a test created. */
  public void reset() {
    if (inSwarm) {
      docker("swarm", "leave", "--force");
      inSwarm = false;
    }
    removeAll("/containers/json?all=1", "", "/containers/%s?force=1&v=1", "Id");
    removeAll("/volumes", "/Volumes", "/volumes/%s?force=1", "Name");
    call("POST", "/networks/prune").ok();
    removeAll("/images/json", "", "/images/%s?force=1", "Id");
  }

  @Override
  public void close() {
    process.stop();
  }

  /** Repeats until the list is empty, because the engine may be removing an entry itself. */
  private void removeAll(String list, String pointer, String target, String key) {
    Lab.await(list + " is empty")
        .until(
            () -> {
              JsonNode left = get(list).at(pointer);
              left.forEach(entry -> call("DELETE", target.formatted(entry.path(key).asText())));
              return left.isEmpty();
            });
  }

  private void start() {
    process = new Child(command, variables);
    process.awaitReady(() -> send(WireRequest.of("GET", "/_ping")).status() == 200);
  }

  private WireResponse call(String method, String target) {
    return Unchecked.get(() -> send(WireRequest.of(method, target)));
  }

  private static List<String> concat(List<String> first, String... rest) {
    return Stream.concat(first.stream(), Stream.of(rest)).toList();
  }
}
