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

/** A container's networks, with what the user configured on each and nothing that was assigned. */
final class Endpoints {
  private static final int ENDPOINT_MAC = 44;
  private static final int NO_CONFIG_MAC = 52;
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

  /** By network, with the one that {@code NetworkMode} names first. */
  static Map<String, ObjectNode> of(Inspection container, ApiVersion api) {
    String mode = Json.text(container.json().at("/HostConfig/NetworkMode"));
    String main = mode.equals("default") ? "bridge" : mode;
    Map<String, ObjectNode> first = new LinkedHashMap<>();
    Map<String, ObjectNode> others = new LinkedHashMap<>();
    for (Map.Entry<String, JsonNode> network :
        container.json().at("/NetworkSettings/Networks").properties()) {
      boolean isMain =
          network.getKey().equals(main)
              || (main.length() >= 12
                  && Json.text(network.getValue().path("NetworkID")).startsWith(main));
      ObjectNode endpoint = configured(container, network.getValue());
      String mac = mac(container, network.getValue(), isMain, api);
      if (!mac.isEmpty() && api.atLeast(ENDPOINT_MAC)) {
        endpoint.put("MacAddress", mac);
      }
      (isMain ? first : others).put(isMain ? main : network.getKey(), endpoint);
    }
    first.putAll(others);
    return first;
  }

  /** Whether a MAC address belongs in the endpoint, and no longer in {@code Config}. */
  static boolean holdMac(ApiVersion api) {
    return api.atLeast(ENDPOINT_MAC);
  }

  private static ObjectNode configured(Inspection container, JsonNode live) {
    ObjectNode endpoint = live instanceof ObjectNode fields ? fields.deepCopy() : Json.object();
    endpoint.remove(ASSIGNED);
    if (endpoint.path("Aliases").isArray()) {
      Json.strings(live.path("Aliases")).stream()
          .filter(alias -> !alias.equals(container.id().substring(0, 12)))
          .forEach(endpoint.putArray("Aliases")::add);
    }
    return endpoint;
  }

  /**
   * The engine marks a configured address only for the main network, and only before API 1.52.
   * Elsewhere an address is kept unless it was derived from the IP address, which would clash with
   * the next container to get that IP. Engines since 28 choose at random, which is safe to keep.
   */
  private static String mac(Inspection container, JsonNode live, boolean isMain, ApiVersion api) {
    if (isMain && !api.atLeast(NO_CONFIG_MAC)) {
      return Json.text(container.json().at("/Config/MacAddress"));
    }
    String mac = Json.text(live.path("MacAddress"));
    return mac.equalsIgnoreCase(derivedFrom(Json.text(live.path("IPAddress")))) ? "" : mac;
  }

  private static String derivedFrom(String ipv4) {
    return ipv4.matches("[0-9]{1,3}(\\.[0-9]{1,3}){3}")
        ? Arrays.stream(ipv4.split("\\.", -1))
            .map(octet -> "%02x".formatted(Integer.parseInt(octet)))
            .collect(Collectors.joining(":", "02:42:", ""))
        : "";
  }
}
