package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.ApiVersion;
import io.github.dockerdigest.engine.Inspection;
import java.util.List;
import java.util.Map;

/**
 * Converts {@code docker inspect} output to the request that recreates the container. It copies the
 * raw JSON and removes only inherited and generated values, so fields that the agent does not know
 * are kept.
 */
final class CreateRequest {
  /** The settings through which a container joins another's namespace. */
  static final List<String> NAMESPACE_SETTINGS = List.of("NetworkMode", "PidMode", "IpcMode");

  static final String CONTAINER_PREFIX = "container:";

  /**
   * The inputs that {@code docker inspect} does not provide.
   *
   * @param defaults the {@code Config} of the container's image
   * @param mac the address that the user set on its main network, or empty
   */
  record Context(JsonNode defaults, String mac, ApiVersion api, String hostName) {}

  private CreateRequest() {}

  /** The request lists every network. An engine before API 1.44 accepts only one at creation. */
  static ObjectNode request(Inspection container, Context context) {
    ObjectNode request = container.json().path("Config").deepCopy();
    ObjectNode host = container.json().path("HostConfig").deepCopy();
    ImageDefaults.subtract(request, context.defaults(), Mount.of(container));
    host.path("PortBindings")
        .fieldNames()
        .forEachRemaining(port -> request.withObjectProperty("ExposedPorts").putObject(port));
    if (hostnameWasGenerated(container, context.hostName())) {
      request.remove("Hostname");
    }
    if (Endpoints.supportMac(context.api())) {
      request.remove("MacAddress");
    }
    if (Json.text(host.path("NetworkMode")).startsWith(CONTAINER_PREFIX)) {
      // `docker inspect` reports the joined container's host name and the image's ports, but the
      // create call rejects both.
      request.remove(List.of("Hostname", "Domainname", "ExposedPorts"));
    } else {
      attach(request, host, Endpoints.of(container, context.mac(), context.api()));
    }
    return request.set("HostConfig", host);
  }

  private static void attach(
      ObjectNode request, ObjectNode host, Map<String, ObjectNode> networks) {
    request.putObject("NetworkingConfig").putObject("EndpointsConfig").setAll(networks);
    // The container may have been disconnected from the network that it was created on.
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
