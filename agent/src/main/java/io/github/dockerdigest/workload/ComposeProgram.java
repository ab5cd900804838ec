package io.github.dockerdigest.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.base.Subprocess;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.EngineAddress;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Runs Compose against the agent's engine. What it prints can quote env files, so callers pick from
 * its output and never pass it on in a message.
 */
final class ComposeProgram {
  private static final String MARK = "DOCKER_DIGEST_COMPOSE_RUN";
  private static final Duration QUERY = Duration.ofSeconds(60);
  private static final Duration INTERVAL = Duration.ofMillis(100);
  private static final Pattern VERSION = Pattern.compile("v?([0-9]{1,4})\\.([0-9]{1,4})\\b.*");

  private final Environment environment;
  private final Supplier<Optional<List<String>>> command = Lazy.of(this::find);

  ComposeProgram(Environment environment) {
    this.environment = environment;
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
          deadline);
    } catch (IOException e) {
      throw new Failure(
          ErrorKind.ENGINE, "could not run Compose for " + service + ": " + Text.cause(e), e);
    } catch (TimeoutException e) {
      throw new Failure(
          ErrorKind.TIMEOUT,
          "Compose did not finish with %s within %s; see the engine's log"
              .formatted(service, deadline),
          e);
    }
  }

  private Environment environmentFor(ComposeService service, String mark) {
    Map<String, String> variables = new HashMap<>(environment.variables());
    variables.keySet().removeIf(name -> name.startsWith("COMPOSE_"));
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
        .filter(this::isRecent)
        .findFirst();
  }

  /** {@code --dry-run} came with 2.18. */
  private boolean isRecent(List<String> program) {
    List<String> asking = Stream.concat(program.stream(), Stream.of("version", "--short")).toList();
    try {
      Matcher version =
          VERSION.matcher(
              Subprocess.run(asking, environment, "", Deadline.after(QUERY)).stdout().strip());
      return version.matches()
          && Integer.parseInt(version.group(1)) * 10_000 + Integer.parseInt(version.group(2))
              >= 20_018;
    } catch (IOException | TimeoutException unusable) {
      return false;
    }
  }
}
