package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.HealthCheckConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Removes an image's defaults from a container's settings, so that the new image's defaults apply.
 * The engine does not record where a setting came from; this reverses {@code merge} in moby's
 * {@code daemon/commit.go}.
 */
public final class ImageDefaults {
  /**
   * The label that lists the settings which the user set, although they equal the image's defaults.
   */
  static final String USER_SET = "io.github.dockerdigest.user-set";

  private static final List<String> MAPS = List.of("Labels", "ExposedPorts", "Healthcheck");
  private static final List<String> VALUES = List.of("User", "WorkingDir", "StopSignal");
  private static final List<String> COMMANDS = List.of("Entrypoint", "Cmd");

  private ImageDefaults() {}

  /**
   * The health check that {@code container}, made from {@code oldImage}, would have on {@code
   * newImage}.
   */
  public static HealthCheckConfig healthCheck(
      Inspection container, JsonNode oldImage, JsonNode newImage) {
    ObjectNode config = container.json().path("Config").deepCopy();
    subtract(config, oldImage, List.of());
    return HealthCheckConfig.of(config.path("Healthcheck"), newImage.path("Healthcheck"));
  }

  /** The image's labels, without those that the user has also set on the container. */
  public static Map<String, String> inheritedLabels(Container container, JsonNode defaults) {
    ObjectNode config = Json.object().set("Labels", Json.tree(container.labels()));
    return Json.stringMap(withoutUserSet(defaults, config).path("Labels"));
  }

  /**
   * Removes the image's {@code defaults} from {@code config}. A default that is a path on one of
   * {@code mounts} is kept, because the container's data is there.
   */
  static void subtract(ObjectNode config, JsonNode defaults, List<Mount> mounts) {
    JsonNode image = withoutUserSet(defaults, config);
    userVariables(Json.strings(config.path("Env")), Json.strings(image.path("Env")), mounts)
        .forEach(config.putArray("Env")::add);
    MAPS.forEach(field -> removeEqual(config.path(field), image.path(field)));
    removeEqual(config.path("Volumes"), image.path("Volumes"));
    for (String field : VALUES) {
      if (config.path(field).equals(image.path(field))
          && !isOnMount(Json.text(config.path(field)), mounts)) {
        config.remove(field);
      }
    }
    subtractCommand(config, image);
    if (config.path("Healthcheck").isEmpty()) {
      config.remove("Healthcheck");
    }
  }

  /** Adds the label {@link #USER_SET} if the next update would mistake a setting for a default. */
  static void markUserSet(ObjectNode request, JsonNode image, List<Mount> mounts) {
    List<String> containerEnv = Json.strings(request.path("Env"));
    List<String> defaults = Json.strings(image.path("Env"));
    List<String> containerEnvNames = containerEnv.stream().map(ImageDefaults::nameOf).toList();
    List<String> merged =
        Stream.concat(
                containerEnv.stream(),
                defaults.stream().filter(each -> !containerEnvNames.contains(nameOf(each))))
            .toList();
    List<String> recognised = userVariables(merged, defaults, mounts);

    List<String> settings = new ArrayList<>();
    containerEnv.stream()
        .filter(each -> !recognised.contains(each))
        .forEach(each -> settings.add("Env." + nameOf(each)));
    for (String field : MAPS) {
      request.path(field).properties().stream()
          .filter(entry -> entry.getValue().equals(image.path(field).get(entry.getKey())))
          .filter(entry -> !request.at("/HostConfig/PortBindings").has(entry.getKey()))
          .forEach(entry -> settings.add(field + "." + entry.getKey()));
    }
    Stream.concat(VALUES.stream(), COMMANDS.stream())
        .filter(
            field -> isSet(request.path(field)) && request.path(field).equals(image.path(field)))
        .filter(field -> !isOnMount(Json.text(request.path(field)), mounts))
        .forEach(settings::add);
    if (!settings.isEmpty()) {
      request.withObjectProperty("Labels").put(USER_SET, String.join(",", settings));
    }
  }

  /** The defaults without those that the container's label lists. Also removes that label. */
  private static JsonNode withoutUserSet(JsonNode defaults, ObjectNode config) {
    JsonNode label =
        config.path("Labels") instanceof ObjectNode labels ? labels.remove(USER_SET) : null;
    if (label == null
        || label.equals(defaults.path("Labels").path(USER_SET))
        || !defaults.isObject()) {
      return defaults;
    }
    List<String> listed = List.of(label.asText().split(",", -1));
    ObjectNode image = defaults.<ObjectNode>deepCopy().remove(listed);
    Json.strings(defaults.path("Env")).stream()
        .filter(each -> !listed.contains("Env." + nameOf(each)))
        .forEach(image.putArray("Env")::add);
    for (String setting : listed) {
      String[] parts = setting.split("\\.", 2);
      if (parts.length == 2 && image.path(parts[0]) instanceof ObjectNode map) {
        map.remove(parts[1]);
      }
    }
    return image;
  }

  /**
   * The engine lists the user's variables first, and then the image's other ones in the image's
   * order. So only the longest suffix of the list that is in the image's order can come from the
   * image.
   */
  private static List<String> userVariables(
      List<String> variables, List<String> defaults, List<Mount> mounts) {
    int tail = variables.size();
    for (int at = defaults.size() - 1; at >= 0 && tail > 0; at--) {
      if (defaults.get(at).equals(variables.get(tail - 1))) {
        tail--;
      }
    }
    return Stream.concat(
            variables.stream().limit(tail),
            variables.stream()
                .skip(tail)
                .filter(each -> isOnMount(each.replaceFirst("^[^=]*=", ""), mounts)))
        .toList();
  }

  /** The engine takes the image's command only if the entrypoint also comes from the image. */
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
      // This is how the API expresses `--entrypoint ""`; null would inherit the image's.
      config.putArray("Entrypoint").add("");
    }
  }

  /** A list such as {@code PATH} is not one path. */
  private static boolean isOnMount(String value, List<Mount> mounts) {
    return value.startsWith("/")
        && !value.contains(":")
        && mounts.stream().anyMatch(mount -> mount.isPersistent() && mount.contains(value));
  }

  private static boolean isSet(JsonNode value) {
    return !value.isEmpty() || !Json.text(value).isEmpty();
  }

  private static String nameOf(String variable) {
    return variable.split("=", 2)[0];
  }

  private static void removeEqual(JsonNode containerValues, JsonNode imageValues) {
    if (containerValues instanceof ObjectNode fields) {
      imageValues.properties().stream()
          .filter(field -> field.getValue().equals(fields.get(field.getKey())))
          .forEach(field -> fields.remove(field.getKey()));
    }
  }
}
