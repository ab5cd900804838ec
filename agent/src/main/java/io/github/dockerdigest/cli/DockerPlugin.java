package io.github.dockerdigest.cli;

import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Version;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Lets the program answer as {@code docker digest}. */
final class DockerPlugin {
  private static final String NAME = "digest";
  private static final Map<String, String> VARIABLES =
      Map.of(
          "-H", "DOCKER_HOST",
          "--host", "DOCKER_HOST",
          "-c", "DOCKER_CONTEXT",
          "--context", "DOCKER_CONTEXT",
          "--config", "DOCKER_CONFIG");

  /** Our own arguments, and an environment that says what {@code docker}'s options said. */
  record Call(List<String> args, Environment environment) {}

  private DockerPlugin() {}

  static boolean isAskedForMetadata(List<String> args) {
    return args.equals(List.of("docker-cli-plugin-metadata"));
  }

  static String metadata() {
    return Json.string(
        Json.object()
            .put("SchemaVersion", "0.1.0")
            .put("Vendor", "docker-digest")
            .put("Version", Version.NUMBER)
            .put("ShortDescription", "Update containers only when their image has really changed"));
  }

  /** {@code docker} passes on its own options, then the plugin's name, then the rest. */
  static Call unwrap(List<String> args, Environment environment) {
    int name = args.indexOf(NAME);
    if (name < 0
        || (name > 0 && environment.get("DOCKER_CLI_PLUGIN_ORIGINAL_CLI_COMMAND").isEmpty())) {
      return new Call(args, environment);
    }
    Map<String, String> variables = new HashMap<>(environment.variables());
    List<String> words =
        args.subList(0, name).stream()
            .flatMap(
                word -> word.startsWith("-") ? Arrays.stream(word.split("=", 2)) : Stream.of(word))
            .toList();
    for (int i = 0; i + 1 < words.size(); i++) {
      String variable = VARIABLES.get(words.get(i));
      if (variable != null) {
        variables.put(variable, words.get(i + 1));
        if (variable.equals("DOCKER_CONTEXT")) {
          variables.remove("DOCKER_HOST");
        }
      }
    }
    return new Call(args.subList(name + 1, args.size()), new Environment(variables));
  }
}
