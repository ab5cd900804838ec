package io.github.dockerdigest.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** Runs the agent on a host of its own: its state, settings and credentials start empty. */
public final class AgentRunner implements AutoCloseable {
  private final Path home = Lab.directory("host");
  private final Map<String, String> variables = new HashMap<>();
  private final List<Child> children = new CopyOnWriteArrayList<>();

  public AgentRunner(String dockerHost) {
    env("PATH", System.getenv("PATH"));
    env("HOME", home.toString());
    env("DOCKER_HOST", dockerHost);
    env("DOCKER_CONFIG", home.resolve("docker").toString());
    env("DOCKER_DIGEST_STATE_DIR", stateDirectory().toString());
    env("DOCKER_DIGEST_CONFIG", settings("").toString());
  }

  /** A directory for the test's files. */
  public Path home() {
    return home;
  }

  public Path stateDirectory() {
    return home.resolve("state");
  }

  /** Sets a variable for all later runs. */
  public AgentRunner env(String name, String value) {
    variables.put(name, value);
    return this;
  }

  public AgentRunner unset(String name) {
    variables.remove(name);
    return this;
  }

  /** Replaces the settings file. */
  public Path settings(String yaml) {
    return Lab.write(home.resolve("config.yaml"), yaml);
  }

  /** Replaces Docker's {@code config.json}. */
  public void dockerConfig(JsonNode config) {
    Lab.write(home.resolve("docker/config.json"), config.toString());
  }

  /** Leaves what {@code docker login} would. */
  public void login(String registry, String user, String password) {
    String auth = Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    dockerConfig(Lab.json("{'auths':{'%s':{'auth':'%s'}}}", registry, auth));
  }

  public Ran run(String... arguments) {
    return start(arguments).finish();
  }

  /** Runs with {@code --json}. */
  public Ran json(String... arguments) {
    return run(Stream.concat(Stream.of(arguments), Stream.of("--json")).toArray(String[]::new));
  }

  /** Starts the agent in a JVM of its own, which ends with the test at the latest. */
  public Child start(String... arguments) {
    return start(List.of(), arguments);
  }

  public Child start(List<String> jvmFlags, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin/java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.addAll(jvmFlags);
    command.add("io.github.dockerdigest.cli.Main");
    command.addAll(List.of(arguments));
    Map<String, String> all = new HashMap<>(variables);
    all.put("CLASSPATH", System.getProperty("java.class.path"));
    Child child = new Child(command, all);
    children.add(child);
    return child;
  }

  @Override
  public void close() {
    children.forEach(Child::close);
  }
}
