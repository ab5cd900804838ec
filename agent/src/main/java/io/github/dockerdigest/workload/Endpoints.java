package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.ApiVersion;
import io.github.dockerdigest.engine.Inspection;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A container's network settings, with what the user configured and without what the engine
 * assigned.
 */
final class Endpoints {
  static final String IN_REQUEST = "/NetworkingConfig/EndpointsConfig";

  private static final int API_MINOR_WITH_ENDPOINT_MAC = 44;

  private static final List<String> ASSIGNED =
      List.of(
          "NetworkID",
          "EndpointID",
          "Gateway",
          "IPAddress",
          "IPPrefixLen",
          "IPv6Gateway",
          "GlobalIPv6Address",
          "GlobalIPv6PrefixLen",
          "DNSNames",
          "MacAddress");

  private Endpoints() {}

  /** By network name, with the main network first. */
  static Map<String, ObjectNode> of(Inspection container, String mainMac, ApiVersion api) {
    Map<String, ObjectNode> first = new LinkedHashMap<>();
    Map<String, ObjectNode> others = new LinkedHashMap<>();
    for (Map.Entry<String, JsonNode> network :
        container.json().at("/NetworkSettings/Networks").properties()) {
      boolean isMain = network.getKey().equals(container.mainNetwork());
      ObjectNode endpoint = configured(container, network.getValue());
      String mac = isMain ? mainMac : Json.text(network.getValue().path("MacAddress"));
      if (supportMac(api) && !mac.isEmpty() && (isMain || !isDerived(mac, network.getValue()))) {
        endpoint.put("MacAddress", mac);
      }
      (isMain ? first : others).put(network.getKey(), endpoint);
    }
    first.putAll(others);
    return first;
  }

  /**
   * The networks on which {@code request} has a fixed address and the {@code stopped} container has
   * none. On an overlay network, the engine shows the address that it chose as a configured one,
   * until the container stops ({@code IPAMOperational} in moby's {@code
   * daemon/container_operations.go}).
   */
  static List<String> withAssignedAddress(JsonNode request, Inspection stopped) {
    JsonNode networks = stopped.json().at("/NetworkSettings/Networks");
    return request.at(IN_REQUEST).properties().stream()
        .filter(each -> hasAddress(each.getValue()) && networks.has(each.getKey()))
        .map(Map.Entry::getKey)
        .filter(name -> !hasAddress(networks.path(name)))
        .toList();
  }

  /**
   * The networks on which the engine chose a running container's address. A {@code --rm} container
   * is gone once it stops, and no API call shows {@code IPAMOperational}, so it is read from the
   * engine's own file. Empty if that is not possible.
   */
  static List<String> withAssignedAddress(Inspection running) {
    return running.configFile().at("/NetworkSettings/Networks").properties().stream()
        .filter(
            network ->
                network.getValue().path("IPAMOperational").asBoolean()
                    && hasAddress(network.getValue()))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Whether this API version expects a MAC address in the endpoint, and not in {@code Config}. */
  static boolean supportMac(ApiVersion api) {
    return api.atLeast(API_MINOR_WITH_ENDPOINT_MAC);
  }

  private static ObjectNode configured(Inspection container, JsonNode inspected) {
    ObjectNode endpoint =
        inspected instanceof ObjectNode fields ? fields.deepCopy() : Json.object();
    endpoint.remove(ASSIGNED);
    if (endpoint.path("Aliases").isArray()) {
      Json.strings(inspected.path("Aliases")).stream()
          .filter(alias -> !alias.equals(container.id().substring(0, 12)))
          .forEach(endpoint.putArray("Aliases")::add);
    }
    return endpoint;
  }

  private static boolean hasAddress(JsonNode endpoint) {
    return Stream.of("/IPAMConfig/IPv4Address", "/IPAMConfig/IPv6Address")
        .anyMatch(field -> !Json.text(endpoint.at(field)).isEmpty());
  }

  /**
   * The engine marks a configured MAC address only on the main network. On other networks the
   * address is kept unless it was derived from the IP address, as it would then clash with the next
   * container to get that IP. Docker 28 and later choose a random address, which is safe to keep.
   */
  private static boolean isDerived(String mac, JsonNode inspected) {
    String address = Json.text(inspected.path("IPAddress"));
    return address.matches("[0-9]{1,3}(\\.[0-9]{1,3}){3}")
        && Arrays.stream(address.split("\\.", -1))
            .map(octet -> "%02x".formatted(Integer.parseInt(octet)))
            .collect(Collectors.joining(":", "02:42:", ""))
            .equalsIgnoreCase(mac);
  }
}
