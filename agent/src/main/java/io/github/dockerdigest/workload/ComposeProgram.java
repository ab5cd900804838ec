package io.github.dockerdigest.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.base.SmallFiles;
import io.github.dockerdigest.base.Subprocess;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.EngineAddress;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs Compose against the agent's engine. What it prints can quote env files, so callers pick from
 * its output and never pass it on in a message.
 */
final class ComposeProgram {
  private static final String MARK = "DOCKER_DIGEST_COMPOSE_RUN";
  private static final int OUTPUT_LIMIT = 32 << 20;
  private static final Duration QUERY = Duration.ofSeconds(60);
  private static final Duration INTERVAL = Duration.ofMillis(100);

  /** What Compose needs to reach the engine. Any other variable could get into a service. */
  private static final Set<String> PASSED_ON =
      Set.of(
          "PATH",
          "HOME",
          "TMPDIR",
          "XDG_RUNTIME_DIR",
          "DOCKER_HOST",
          "DOCKER_CONTEXT",
          "DOCKER_CONFIG",
          "DOCKER_CERT_PATH",
          "DOCKER_TLS",
          "DOCKER_TLS_VERIFY",
          "DOCKER_API_VERSION");

  private final Environment environment;
  private final Supplier<Optional<List<String>>> command;
  private final Map<Query, Supplier<Subprocess.Result>> cache = new ConcurrentHashMap<>();

  private record Query(List<String> arguments, List<Instant> changeTimes) {}

  ComposeProgram(Environment environment) {
    this.environment = environment;
    this.command = Lazy.of(this::find);
  }

  private ComposeProgram(ComposeProgram other) {
    this.environment = other.environment;
    this.command = other.command;
  }

  /** For a caller that must also notice edits to included files and to an {@code env_file}. */
  ComposeProgram withEmptyCache() {
    return new ComposeProgram(this);
  }

  /** Runs a command whose output depends only on the files, once until one of them changes. */
  Subprocess.Result read(ComposeService service, List<String> arguments) {
    Query query =
        new Query(
            arguments, service.inputFiles().stream().map(ComposeProgram::changeTime).toList());
    return cache.computeIfAbsent(query, key -> Lazy.of(() -> ask(service, arguments, ""))).get();
  }

  /** The ctime, which unlike the mtime cannot be set back. The epoch if the file is missing. */
  static Instant changeTime(Path file) {
    try {
      return ((FileTime) Files.getAttribute(file, "unix:ctime")).toInstant();
    } catch (IOException missing) {
      return Instant.EPOCH;
    }
  }

  /** For what changes nothing. */
  Subprocess.Result ask(ComposeService service, List<String> arguments, String input) {
    return run(service, arguments, input, "", Deadline.after(QUERY));
  }

  /** {@code mark} lets a later run find this process, which outlives an agent that is killed. */
  Subprocess.Result change(
      ComposeService service, List<String> arguments, String mark, Deadline deadline) {
    return run(service, arguments, "", mark, deadline);
  }

  /** The variables that Compose takes from Docker's {@code config.json}; empty values for none. */
  Map<String, String> proxies() {
    Path file = environment.dockerConfig().resolve("config.json");
    JsonNode proxies;
    try {
      proxies =
          Files.exists(file) ? Json.parse(SmallFiles.read(file)).path("proxies") : Json.object();
    } catch (IOException ignoredByComposeToo) {
      proxies = Json.object();
    }
    String host = EngineAddress.find(environment).uri().toString();
    JsonNode entry = proxies.has(host) ? proxies.path(host) : proxies.path("default");
    return Stream.of("http", "https", "ftp", "no", "all")
        .collect(
            Collectors.toMap(
                kind -> kind.toUpperCase(Locale.ROOT) + "_PROXY",
                kind -> Json.text(entry.path(kind + "Proxy"))));
  }

  /** Lets a process with that mark finish, and ends it at the deadline. */
  static void outwait(String mark, Deadline deadline) {
    List<ProcessHandle> left =
        ProcessHandle.allProcesses().filter(process -> isMarked(process, mark)).toList();
    if (!deadline.await(INTERVAL, () -> left.stream().noneMatch(each -> isMarked(each, mark)))) {
      left.forEach(ProcessHandle::destroyForcibly);
    }
  }

  private static boolean isMarked(ProcessHandle process, String mark) {
    if (!process.info().commandLine().orElse("").contains("--project-name=")) {
      return false;
    }
    try {
      byte[] variables = Files.readAllBytes(Path.of("/proc/" + process.pid() + "/environ"));
      return new String(variables, UTF_8).contains(MARK + "=" + mark + "\0");
    } catch (IOException endedOrNotOurs) {
      return false;
    }
  }

  private Subprocess.Result run(
      ComposeService service,
      List<String> arguments,
      String input,
      String mark,
      Deadline deadline) {
    List<String> program =
        command
            .get()
            .orElseThrow(
                () ->
                    Refusals.of(
                        service,
                        "neither `docker compose` nor `docker-compose` is on PATH in version 2.18"
                            + " or later",
                        "install Docker's Compose plugin"));
    try {
      return Subprocess.run(
          Subprocess.inOwnSession(
              Stream.concat(program.stream(), arguments.stream()).toList(), environment),
          environmentFor(service, mark),
          input,
          deadline,
          OUTPUT_LIMIT);
    } catch (IOException e) {
      throw new AgentException(
          ErrorKind.ENGINE, "could not run Compose for " + service + ": " + Text.cause(e), e);
    } catch (TimeoutException e) {
      throw new AgentException(
          ErrorKind.TIMEOUT,
          "Compose did not finish with %s within %s; see the engine's log"
              .formatted(service, deadline),
          e);
    }
  }

  private Environment environmentFor(ComposeService service, String mark) {
    Map<String, String> variables = new HashMap<>(environment.variables());
    variables.keySet().retainAll(PASSED_ON);
    // These beat a project's .env, which could otherwise have other containers removed.
    variables.put("COMPOSE_REMOVE_ORPHANS", "false");
    variables.put("COMPOSE_IGNORE_ORPHANS", "true");
    variables.put("COMPOSE_ANSI", "never");
    variables.put("PWD", service.directory());
    variables.put(MARK, mark);
    // The agent also finds rootless sockets, which Compose does not look for.
    URI engine = EngineAddress.find(environment).uri();
    if (engine.getScheme().equals("unix")) {
      variables.put("DOCKER_HOST", "unix://" + engine.getPath());
    }
    if (!variables.getOrDefault("DOCKER_HOST", "").isEmpty()) {
      variables.remove("DOCKER_CONTEXT");
    }
    return new Environment(variables);
  }

  private Optional<List<String>> find() {
    return Stream.concat(
            environment.program("docker").map(path -> List.of(path.toString(), "compose")).stream(),
            environment.program("docker-compose").map(path -> List.of(path.toString())).stream())
        .filter(this::canDryRun)
        .findFirst();
  }

  /** That came with 2.18. The version does not tell: some builds call theirs {@code dev}. */
  private boolean canDryRun(List<String> program) {
    List<String> asking = Stream.concat(program.stream(), Stream.of("--help")).toList();
    try {
      return Subprocess.run(asking, environment, "", Deadline.after(QUERY))
          .stdout()
          .contains("--dry-run");
    } catch (IOException | TimeoutException unusable) {
      return false;
    }
  }
}
