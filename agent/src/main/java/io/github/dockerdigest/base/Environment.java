package io.github.dockerdigest.base;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;

/**
 * The environment variables. They are passed in rather than read from the process, so that tests
 * can set them.
 */
public record Environment(Map<String, String> variables) {
  public Environment {
    variables = Map.copyOf(variables);
  }

  /** A variable that is set but empty counts as unset, as it does for {@code docker}. */
  public Optional<String> get(String name) {
    return Optional.ofNullable(variables.get(name)).filter(value -> !value.isEmpty());
  }

  /**
   * Puppet often runs without {@code HOME}. The JVM then reads the directory from the user
   * database.
   */
  public Path home() {
    return Path.of(get("HOME").orElseGet(() -> System.getProperty("user.home")));
  }

  public static boolean isRoot() {
    return System.getProperty("user.name").equals("root");
  }

  public Path dockerConfig() {
    return get("DOCKER_CONFIG").map(Path::of).orElseGet(() -> home().resolve(".docker"));
  }

  /** Looks for a program in the absolute directories of {@code PATH}. */
  public Optional<Path> program(String name) {
    return Arrays.stream(get("PATH").orElse("/usr/local/bin:/usr/bin:/bin").split(":", -1))
        .filter(directory -> directory.startsWith("/"))
        .map(directory -> Path.of(directory, name))
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst();
  }

  @Override
  public String toString() {
    return "Environment" + variables.keySet();
  }
}
