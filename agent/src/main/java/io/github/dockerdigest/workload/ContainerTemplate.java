package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Reference;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Everything needed to recreate a container after it is removed. It holds secrets.
 *
 * @param request the body of the create call, without the old image's defaults
 * @param mounts the {@code Mounts} in the old container's {@code docker inspect} output
 * @param networks the requests that create its user-defined networks
 */
record ContainerTemplate(ObjectNode request, JsonNode mounts, JsonNode networks) {
  static Optional<ContainerTemplate> readFrom(JsonNode notes) {
    return notes.path("request") instanceof ObjectNode request
        ? Optional.of(new ContainerTemplate(request, notes.path("mounts"), notes.path("networks")))
        : Optional.empty();
  }

  void writeTo(ObjectNode notes) {
    notes.set("request", request);
    notes.set("mounts", mounts);
    notes.set("networks", networks);
  }

  boolean autoRemove() {
    return request.at("/HostConfig/AutoRemove").asBoolean();
  }

  /** Takes the anonymous volumes from that container, in place of creating new ones. */
  ContainerTemplate withVolumesFrom(String id) {
    ObjectNode changed = request.deepCopy();
    ObjectNode host = changed.withObjectProperty("HostConfig");
    // Later entries override earlier ones, and the user's entries must take precedence.
    host.withArrayProperty("VolumesFrom").insert(0, id);
    if (host.path("Mounts") instanceof ArrayNode declared) {
      declared.removeIf(
          mount ->
              Json.text(mount.path("Type")).equals("volume")
                  && Json.text(mount.path("Source")).isEmpty());
    }
    return new ContainerTemplate(changed, mounts, networks);
  }

  /** A copy with {@code change} applied to its request. */
  ContainerTemplate with(Consumer<ObjectNode> change) {
    ObjectNode changed = request.deepCopy();
    change.accept(changed);
    return new ContainerTemplate(changed, mounts, networks);
  }

  /** The settings for each network, by its name. */
  Map<String, ObjectNode> endpoints() {
    Map<String, ObjectNode> endpoints = new LinkedHashMap<>();
    request
        .at(Endpoints.IN_REQUEST)
        .properties()
        .forEach(each -> endpoints.put(each.getKey(), (ObjectNode) each.getValue()));
    return endpoints;
  }

  ContainerTemplate withImage(Reference tag) {
    return with(changed -> changed.put("Image", tag.familiar()));
  }

  ContainerTemplate withoutAliases() {
    return with(
        changed ->
            changed
                .at(Endpoints.IN_REQUEST)
                .forEach(each -> ((ObjectNode) each).remove("Aliases")));
  }

  /** Lets the engine choose the address on these networks. */
  ContainerTemplate withDynamicAddress(List<String> names) {
    return with(
        changed ->
            names.forEach(
                name ->
                    changed
                        .withObject(Endpoints.IN_REQUEST)
                        .withObjectProperty(name)
                        .remove("IPAMConfig")));
  }

  @Override
  public String toString() {
    return "a container of " + Json.text(request.path("Image"));
  }
}
