package io.github.dockerdigest.engine;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Platform;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The parts of {@code docker info} that the agent uses.
 *
 * @param swarmNode this node's id if it is a swarm manager, otherwise empty
 */
public record EngineInfo(
    String id,
    String hostName,
    ApiVersion api,
    Platform platform,
    Store store,
    String swarmNode,
    List<String> insecureHosts,
    List<String> insecureCidrs,
    List<String> mirrors,
    Map<String, String> proxyVariables) {

  /**
   * The image store, which determines the meaning of image ids and RepoDigests. {@code CLASSIC} is
   * Docker's store from before containerd's, with a storage driver such as overlay2.
   */
  public enum Store {
    CLASSIC,
    CONTAINERD,
    PODMAN;

    /** If false, an id is the digest of the index or manifest that was pulled. */
    public boolean idIsConfigDigest() {
      return this != CONTAINERD;
    }

    /** If false, an image that was built or tagged on this host also has RepoDigests. */
    public boolean repoDigestProvesPull() {
      return this == CLASSIC;
    }
  }

  static EngineInfo read(Api.Ping ping, JsonNode info, Supplier<JsonNode> version) {
    boolean containerd =
        Json.elements(info.path("DriverStatus")).stream()
            .anyMatch(pair -> Json.strings(pair).contains("io.containerd.snapshotter.v1"));
    JsonNode registries = info.path("RegistryConfig");
    return new EngineInfo(
        Json.text(info.path("ID")),
        Json.text(info.path("Name")),
        ping.version(),
        platform(info, version),
        ping.podman() ? Store.PODMAN : containerd ? Store.CONTAINERD : Store.CLASSIC,
        info.at("/Swarm/ControlAvailable").asBoolean() ? Json.text(info.at("/Swarm/NodeID")) : "",
        registries.path("IndexConfigs").properties().stream()
            .filter(index -> !index.getValue().path("Secure").asBoolean(true))
            .map(Map.Entry::getKey)
            .toList(),
        Json.strings(registries.path("InsecureRegistryCIDRs")),
        Json.strings(registries.path("Mirrors")),
        Map.of(
            "HTTP_PROXY",
            Json.text(info.path("HttpProxy")),
            "HTTPS_PROXY",
            Json.text(info.path("HttpsProxy")),
            "NO_PROXY",
            Json.text(info.path("NoProxy"))));
  }

  /**
   * A stable identifier of the host. It includes the host name, because cloned machines share an
   * engine id, and Podman generates a new id for each response.
   */
  public String identity() {
    return store == Store.PODMAN ? hostName : id + " " + hostName;
  }

  /** Converts an architecture as {@code uname -m} prints it. */
  static Platform platform(String os, String machine) {
    Matcher arm = Pattern.compile("arm(v[0-9])[a-z]*").matcher(machine);
    return arm.matches()
        ? new Platform(os, "arm", arm.group(1))
        : new Platform(os, machine.replaceFirst("^i[3-6]86$", "386"), "");
  }

  /** ARM kernels often run a 32-bit engine, which only {@code /version} shows. */
  private static Platform platform(JsonNode info, Supplier<JsonNode> version) {
    Platform kernel =
        platform(Json.text(info.path("OSType")), Json.text(info.path("Architecture")));
    return kernel.architecture().equals("arm64")
        ? new Platform(kernel.os(), Json.text(version.get().path("Arch")), "")
        : kernel;
  }
}
