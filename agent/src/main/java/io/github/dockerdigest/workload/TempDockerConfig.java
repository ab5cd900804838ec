package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.SmallFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A private Docker configuration directory with other proxies, and without logins. Compose adds the
 * proxies to each container that it creates. See https://docs.docker.com/engine/cli/proxy/
 */
record TempDockerConfig(Path directory) implements AutoCloseable {
  private static final String FILE = "config.json";
  private static final List<String> LINKED = List.of("cli-plugins", "contexts");

  static TempDockerConfig withProxies(Path original, Map<String, String> proxies)
      throws IOException {
    ObjectNode config =
        read(original.resolve(FILE)).retain("currentContext", "cliPluginsExtraDirs");
    config.putObject("proxies").set("default", Json.tree(proxies));
    Path directory = Files.createTempDirectory("docker-digest-");
    Files.write(directory.resolve(FILE), Json.bytes(config));
    for (String name : LINKED) {
      Files.createSymbolicLink(directory.resolve(name), original.toAbsolutePath().resolve(name));
    }
    return new TempDockerConfig(directory);
  }

  @Override
  public void close() throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }

  private static ObjectNode read(Path file) {
    try {
      return Json.parse(SmallFiles.read(file)) instanceof ObjectNode config
          ? config
          : Json.object();
    } catch (IOException | AgentException ignoredByComposeToo) {
      return Json.object();
    }
  }
}
