package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Hands a container's anonymous volumes to its replacement, which would otherwise get empty ones.
 */
final class VolumeMounts {
  private VolumeMounts() {}

  /**
   * Names each volume in {@code host} that only the top-level {@code mounts} names.
   *
   * @param borrowed the volumes that come from another container, by {@code --volumes-from}
   */
  static void reattach(ObjectNode host, JsonNode mounts, Set<String> borrowed) {
    Set<String> bound =
        Json.strings(host.path("Binds")).stream()
            .map(bind -> bind.split(":", -1))
            .filter(parts -> parts.length > 1)
            .map(parts -> clean(parts[1]))
            .collect(Collectors.toSet());
    for (JsonNode mount : mounts) {
      String volume = Json.text(mount.path("Name"));
      String target = clean(Json.text(mount.path("Destination")));
      if (!Json.text(mount.path("Type")).equals("volume") || bound.contains(target)) {
        continue;
      }
      Optional<ObjectNode> declared =
          Json.elements(host.path("Mounts")).stream()
              .filter(entry -> clean(Json.text(entry.path("Target"))).equals(target))
              .map(ObjectNode.class::cast)
              .findFirst();
      if (declared.isPresent()) {
        declared.get().put("Source", volume);
      } else if (!borrowed.contains(volume)) {
        (host.path("Mounts") instanceof ArrayNode list ? list : host.putArray("Mounts"))
            .addObject()
            .put("Type", "volume")
            .put("Source", volume)
            .put("Target", target)
            .put("ReadOnly", !mount.path("RW").asBoolean(true));
      }
    }
  }

  private static String clean(String path) {
    return Path.of(path).normalize().toString();
  }
}
