package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the address at which this host reaches a container's port. */
record ProbeAddress(Engine engine) {
  /**
   * The bridge that connects containers on an overlay network to their host. {@code docker inspect}
   * does not list it.
   */
  private static final String SWARM_BRIDGE = "docker_gwbridge";

  /**
   * A published port comes last, as Docker's proxy accepts a connection even if the container does
   * not.
   */
  Optional<InetSocketAddress> of(Inspection container, int port) {
    Optional<String> joined = Dependants.joined(container.json().at("/HostConfig/NetworkMode"));
    if (joined.isPresent()) {
      return joined.flatMap(engine.containers()::find).flatMap(owner -> of(owner, port));
    }
    Optional<Inspection> agent =
        new OwnContainer(engine).find().filter(own -> !own.mainNetwork().equals("host"));
    if (agent.isPresent()) {
      return onNetworkOf(agent.get(), container)
          .map(address -> new InetSocketAddress(address, port));
    }
    if (container.mainNetwork().equals("host")) {
      return Optional.of(new InetSocketAddress(engine.host(), port));
    }
    return onBridge(container)
        .map(address -> new InetSocketAddress(address, port))
        .or(() -> published(container, port));
  }

  /** For an agent in a container, which can reach only the networks that it is connected to. */
  private static Optional<String> onNetworkOf(Inspection agent, Inspection container) {
    return container.json().at("/NetworkSettings/Networks").properties().stream()
        .filter(network -> agent.json().at("/NetworkSettings/Networks").has(network.getKey()))
        .map(network -> Json.text(network.getValue().path("IPAddress")))
        .filter(address -> !address.isEmpty())
        .findFirst();
  }

  /** The bridges of a remote or a rootless engine are not on this host. */
  private Optional<String> onBridge(Inspection container) {
    if (!engine.isLocal()
        || Json.text(container.json().at("/NetworkSettings/SandboxKey")).startsWith("/run/user/")) {
      return Optional.empty();
    }
    Set<Map.Entry<String, JsonNode>> networks =
        container.json().at("/NetworkSettings/Networks").properties();
    return networks.stream()
        .filter(network -> isOwnAddress(Json.text(network.getValue().path("Gateway"))))
        .map(network -> Json.text(network.getValue().path("IPAddress")))
        .findFirst()
        // An internal network shows no gateway.
        .or(
            () ->
                Stream.concat(networks.stream().map(Map.Entry::getKey), Stream.of(SWARM_BRIDGE))
                    .flatMap(name -> engine.networks().bridgeAddress(name, container).stream())
                    .findFirst());
  }

  private Optional<InetSocketAddress> published(Inspection container, int port) {
    return Json.elements(container.json().at("/NetworkSettings/Ports").path(port + "/tcp")).stream()
        // The loopback address of a remote engine would reach a program on this host.
        .filter(
            binding ->
                engine.isLocal() || !Json.text(binding.path("HostIp")).matches("127\\..*|::1"))
        .map(
            binding -> {
              String address = Json.text(binding.path("HostIp"));
              boolean any = Set.of("", "0.0.0.0", "::").contains(address);
              return new InetSocketAddress(
                  any ? engine.host() : address, binding.path("HostPort").asInt());
            })
        .findFirst();
  }

  private static boolean isOwnAddress(String address) {
    try {
      return !address.isEmpty()
          && NetworkInterface.getByInetAddress(InetAddress.getByName(address)) != null;
    } catch (IOException e) {
      return false;
    }
  }
}
