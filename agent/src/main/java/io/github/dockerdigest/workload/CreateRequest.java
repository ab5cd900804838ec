package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.ApiVersion;
import io.github.dockerdigest.engine.Inspection;
import java.util.List;
import java.util.Map;

/**
 * Turns a container's inspect into the request that makes it again. It starts from the raw JSON and
 * takes away only what was inherited or generated, so fields that are unknown here stay.
 */
final class CreateRequest {
  /** The settings through which a container joins another's namespace. */
  static final List<String> JOINING = List.of("NetworkMode", "PidMode", "IpcMode");

  static final String JOINS = "container:";

  /**
   * What is known around the container.
   *
   * @param defaults the run settings of the image that it was made from
   * @param mac the address that the user gave its main network, or empty
   */
  record Surroundings(JsonNode defaults, String mac, ApiVersion api, String hostName) {}

  private CreateRequest() {}

  /** It names every network, which an engine before API 1.44 must be given one at a time. */
  static ObjectNode request(Inspection container, Surroundings around) {
    ObjectNode request = container.json().path("Config").deepCopy();
    ObjectNode host = container.json().path("HostConfig").deepCopy();
    ImageDefaults.subtract(request, around.defaults(), Mount.of(container.json().path("Mounts")));
    host.path("PortBindings")
        .fieldNames()
        .forEachRemaining(port -> request.withObjectProperty("ExposedPorts").putObject(port));
    if (hostnameWasGenerated(container, around.hostName())) {
      request.remove("Hostname");
    }
    if (Endpoints.holdMac(around.api())) {
      request.remove("MacAddress");
    }
    if (Json.text(host.path("NetworkMode")).startsWith(JOINS)) {
      // Inspect shows the other container's names and the image's ports; create refuses them.
      request.remove(List.of("Hostname", "Domainname", "ExposedPorts"));
    } else {
      attach(request, host, Endpoints.of(container, around.mac(), around.api()));
    }
    return request.set("HostConfig", host);
  }

  private static void attach(
      ObjectNode request, ObjectNode host, Map<String, ObjectNode> networks) {
    request.putObject("NetworkingConfig").putObject("EndpointsConfig").setAll(networks);
    // A container can have been disconnected from the network that it was made on.
    String main = networks.keySet().stream().findFirst().orElse("none");
    if (!(main.equals("bridge") && Json.text(host.path("NetworkMode")).equals("default"))) {
      host.put("NetworkMode", main);
    }
  }

  private static boolean hostnameWasGenerated(Inspection container, String hostName) {
    String hostname = Json.text(container.json().at("/Config/Hostname"));
    JsonNode host = container.json().path("HostConfig");
    return hostname.equals(container.id().substring(0, 12))
        || Json.text(host.path("UTSMode")).equals("host")
        || (Json.text(host.path("NetworkMode")).equals("host") && hostname.equals(hostName));
  }
}
