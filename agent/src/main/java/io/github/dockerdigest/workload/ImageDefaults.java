package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import java.util.List;

/**
 * Takes an image's defaults out of a container's settings, so that the next image's can apply. A
 * value that the user set to the same as the default cannot be told apart, and goes too.
 */
final class ImageDefaults {
  private ImageDefaults() {}

  static void subtract(ObjectNode config, JsonNode image) {
    List<String> inherited = Json.strings(image.path("Env"));
    List<String> environment = Json.strings(config.path("Env"));
    environment.stream()
        .filter(entry -> !inherited.contains(entry))
        .forEach(config.putArray("Env")::add);
    for (String field : List.of("Labels", "ExposedPorts", "Volumes")) {
      removeEqual(config.path(field), image.path(field));
    }
    for (String field : List.of("User", "WorkingDir", "StopSignal")) {
      if (config.path(field).equals(image.path(field))) {
        config.remove(field);
      }
    }
    subtractCommand(config, image);
    removeEqual(config.path("Healthcheck"), image.path("Healthcheck"));
    if (config.path("Healthcheck").isEmpty()) {
      config.remove("Healthcheck");
    }
  }

  /** The engine takes the image's command only where the entrypoint is the image's too. */
  private static void subtractCommand(ObjectNode config, JsonNode image) {
    List<String> entrypoint = Json.strings(config.path("Entrypoint"));
    List<String> command = Json.strings(config.path("Cmd"));
    List<String> defaultCommand = Json.strings(image.path("Cmd"));
    boolean entrypointInherited =
        entrypoint.equals(Json.strings(image.path("Entrypoint")))
            && !(command.isEmpty() && !defaultCommand.isEmpty());
    if (entrypointInherited) {
      config.remove("Entrypoint");
      if (command.equals(defaultCommand)) {
        config.remove("Cmd");
      }
    } else if (entrypoint.isEmpty()) {
      // This is how `--entrypoint ""` is spelt; null would inherit.
      config.putArray("Entrypoint").add("");
    }
  }

  private static void removeEqual(JsonNode ours, JsonNode theirs) {
    if (ours instanceof ObjectNode fields) {
      theirs.properties().stream()
          .filter(field -> field.getValue().equals(fields.get(field.getKey())))
          .forEach(field -> fields.remove(field.getKey()));
    }
  }
}
