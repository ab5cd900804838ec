package io.github.dockerdigest.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.base.Subprocess;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.EngineAddress;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Runs the {@code docker compose} program against the agent's engine. Compose's output can quote
 * env files, so callers must never put it in a message. Safe for concurrent use.
 */
final class ComposeProgram {
  private static final String RUN_ID = "DOCKER_DIGEST_COMPOSE_RUN";
  private static final int OUTPUT_LIMIT = 32 << 20;
  private static final Duration QUERY_TIMEOUT = Duration.ofSeconds(60);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  /**
   * Compose needs these variables to reach the engine. Any other variable could leak into a
   * service.
   */
  private static final Pattern INHERITED =
      Pattern.compile(
          "PATH|HOME|TMPDIR|XDG_RUNTIME_DIR|DOCKER_(HOST|CONTEXT|CONFIG|CERT_PATH|TLS|TLS_VERIFY|API_VERSION)");

  private record Query(
      List<String> arguments, Map<String, String> variables, List<Instant> changeTimes) {}

  private final Environment environment;
  private final Supplier<Optional<List<String>>> command;
  private final Map<Query, Supplier<Subprocess.Result>> cache;
  private final ComposeShell shell;

  ComposeProgram(Environment environment) {
    this.environment = environment;
    this.command = Lazy.of(this::find);
    this.cache = new ConcurrentHashMap<>();
    this.shell = ComposeShell.EMPTY;
  }

  private ComposeProgram(
      ComposeProgram other, Map<Query, Supplier<Subprocess.Result>> cache, ComposeShell shell) {
    this.environment = other.environment;
    this.command = other.command;
    this.cache = cache;
    this.shell = shell;
  }

  ComposeProgram with(ComposeShell other) {
    return new ComposeProgram(this, cache, other);
  }

  /** For a caller that must also notice edits to included files and to an {@code env_file}. */
  ComposeProgram withEmptyCache() {
    return new ComposeProgram(this, new ConcurrentHashMap<>(), shell);
  }

  ComposeShell shell() {
    return shell;
  }

  /**
   * Runs a command whose output depends only on the files. The output is cached until a file
   * changes.
   */
  Subprocess.Result read(ComposeService service, List<String> arguments) {
    Query query = new Query(arguments, shell.variables(), new ComposeFiles(service).changeTimes());
    return cache.computeIfAbsent(query, key -> Lazy.of(() -> query(service, arguments, ""))).get();
  }

  /** Runs a command that changes nothing. */
  Subprocess.Result query(ComposeService service, List<String> arguments, String input) {
    return run(service, arguments, input, environmentFor(service), Deadline.after(QUERY_TIMEOUT));
  }

  /**
   * Runs a command that changes containers. The process outlives an agent that is killed. {@link
   * #awaitExit} finds it by {@code runId}.
   */
  Subprocess.Result change(
      ComposeService service, List<String> arguments, String runId, Deadline deadline) {
    Map<String, String> variables = environmentFor(service);
    variables.put(RUN_ID, runId);
    Map<String, String> proxies = shell.proxies();
    if (proxies == null) {
      return run(service, arguments, "", variables, deadline);
    }
    try (TempDockerConfig config =
        TempDockerConfig.withProxies(environment.dockerConfig(), proxies)) {
      variables.putIfAbsent("DOCKER_CERT_PATH", environment.dockerConfig().toString());
      variables.put("DOCKER_CONFIG", config.directory().toString());
      return run(service, arguments, "", variables, deadline);
    } catch (IOException e) {
      throw couldNotRun(service, e);
    }
  }

  /** Waits for the processes with that id, and kills them at the deadline. */
  static void awaitExit(String runId, Deadline deadline) {
    List<ProcessHandle> left =
        ProcessHandle.allProcesses().filter(process -> hasId(process, runId)).toList();
    if (!deadline.await(POLL_INTERVAL, () -> left.stream().noneMatch(each -> hasId(each, runId)))) {
      left.forEach(ProcessHandle::destroyForcibly);
    }
  }

  private static boolean hasId(ProcessHandle process, String runId) {
    if (!process.info().commandLine().orElse("").contains("--project-name=")) {
      return false;
    }
    try {
      byte[] variables = Files.readAllBytes(Path.of("/proc/" + process.pid() + "/environ"));
      return new String(variables, UTF_8).contains(RUN_ID + "=" + runId + "\0");
    } catch (IOException endedOrOtherUser) {
      return false;
    }
  }

  private Subprocess.Result run(
      ComposeService service,
      List<String> arguments,
      String input,
      Map<String, String> variables,
      Deadline deadline) {
    if (command.get().isEmpty()) {
      throw Refusals.of(
          service,
          "neither `docker compose` nor `docker-compose` is on PATH in version 2.18 or later",
          "install Docker's Compose plugin");
    }
    List<String> line =
        Subprocess.inOwnSession(ComposeModel.join(command.get().get(), arguments), environment);
    try {
      return Subprocess.run(line, new Environment(variables), input, deadline, OUTPUT_LIMIT);
    } catch (IOException e) {
      throw couldNotRun(service, e);
    } catch (TimeoutException e) {
      throw new AgentException(
          ErrorCode.ENGINE_TIMEOUT,
          "Compose did not finish with %s within %s; see the engine's log"
              .formatted(service, deadline),
          e);
    }
  }

  private static AgentException couldNotRun(ComposeService service, IOException cause) {
    return new AgentException(
        ErrorCode.COMPOSE_FAILED,
        "could not run Compose for " + service + ": " + Text.cause(cause),
        cause);
  }

  private Map<String, String> environmentFor(ComposeService service) {
    Map<String, String> variables = new HashMap<>(environment.variables());
    variables.keySet().removeIf(INHERITED.asMatchPredicate().negate());
    variables.put("DOCKER_CONFIG", environment.dockerConfig().toString());
    variables.put("PWD", service.directory());
    // A value from a container must not choose which program runs, or which engine it uses.
    shell
        .variables()
        .forEach(
            (name, value) -> {
              if (name.equals("HOME")
                  || !(INHERITED.matcher(name).matches() || name.startsWith("LD_"))) {
                variables.put(name, value);
              }
            });
    // These override a project's .env, which could otherwise make Compose remove other containers.
    variables.put("COMPOSE_REMOVE_ORPHANS", "false");
    variables.put("COMPOSE_IGNORE_ORPHANS", "true");
    variables.put("COMPOSE_ANSI", "never");
    // The agent also finds rootless sockets, which Compose does not look for.
    URI engine = EngineAddress.find(environment).uri();
    if (engine.getScheme().equals("unix")) {
      variables.put("DOCKER_HOST", "unix://" + engine.getPath());
    }
    if (!variables.getOrDefault("DOCKER_HOST", "").isEmpty()) {
      variables.remove("DOCKER_CONTEXT");
    }
    return variables;
  }

  private Optional<List<String>> find() {
    return Stream.concat(
            environment.program("docker").map(path -> List.of(path.toString(), "compose")).stream(),
            environment.program("docker-compose").map(path -> List.of(path.toString())).stream())
        .filter(this::supportsDryRun)
        .findFirst();
  }

  /**
   * Compose 2.18 added {@code --dry-run}. The version number is unreliable, as some builds report
   * {@code dev}.
   */
  private boolean supportsDryRun(List<String> program) {
    try {
      return Subprocess.run(
              ComposeModel.join(program, List.of("--help")),
              environment,
              "",
              Deadline.after(QUERY_TIMEOUT))
          .stdout()
          .contains("--dry-run");
    } catch (IOException | TimeoutException unusable) {
      return false;
    }
  }
}
