package io.github.dockerdigest.pin;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Subprocess;
import io.github.dockerdigest.base.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Runs the user's git in one directory. */
final class Git {
  private static final Duration TIMEOUT = Duration.ofMinutes(10);
  private static final int OUTPUT_LIMIT = 256 << 20;

  /** If a git hook runs the agent, these variables point to the hook's repository. */
  private static final Set<String> REPOSITORY_VARIABLES =
      Set.of("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX");

  private final Path directory;
  private final Map<String, String> variables;

  Git(Path directory, Environment environment) {
    this(directory, new HashMap<>(environment.variables()));
    variables.keySet().removeAll(REPOSITORY_VARIABLES);
    variables.put("GIT_TERMINAL_PROMPT", "0");
  }

  private Git(Path directory, Map<String, String> variables) {
    this.directory = directory;
    this.variables = variables;
  }

  static boolean isRoot(Path folder) {
    return Files.exists(folder.resolve(".git"));
  }

  static Optional<Path> rootOf(Path real) {
    return Stream.iterate(real, Objects::nonNull, Path::getParent).filter(Git::isRoot).findFirst();
  }

  Path directory() {
    return directory;
  }

  Git in(Path other) {
    return new Git(other, variables);
  }

  Git with(String variable, Path value) {
    Map<String, String> more = new HashMap<>(variables);
    more.put(variable, value.toString());
    return new Git(directory, more);
  }

  /** Returns stdout without its trailing newline, and throws if the command fails. */
  String run(String... arguments) {
    return runWithInput("", arguments).stripTrailing();
  }

  /** Splits the output of a command that has {@code -z}. */
  List<String> list(String... arguments) {
    return Arrays.stream(runWithInput("", arguments).split("\0", -1))
        .filter(item -> !item.isEmpty())
        .toList();
  }

  String runWithInput(String input, String... arguments) {
    Subprocess.Result result = start(input, arguments);
    if (result.status() != 0) {
      throw error(arguments[0], result);
    }
    return result.stdout();
  }

  boolean succeeds(String... arguments) {
    return attempt(arguments).status() == 0;
  }

  Subprocess.Result attempt(String... arguments) {
    return start("", arguments);
  }

  /** Quotes git's message, without its hints and without credentials in URLs. */
  static AgentException error(String command, Subprocess.Result result) {
    String output =
        (result.stderr().isBlank() ? result.stdout() : result.stderr())
            .replaceAll("(?m)^hint:.*", "")
            .replaceAll("://[^/@\\s]*@", "://***@")
            .replaceAll("\\s+", " ");
    return new AgentException(
        ErrorCode.GIT_FAILED,
        "git %s failed with status %d: %s"
            .formatted(command, result.status(), Text.printable(output)));
  }

  private Subprocess.Result start(String input, String... arguments) {
    Environment environment = new Environment(variables);
    Path git =
        environment
            .program("git")
            .orElseThrow(
                () ->
                    new AgentException(
                        ErrorCode.PROGRAM_NOT_FOUND,
                        "git is needed in a repository, and is not on PATH; install it"));
    List<String> command = new ArrayList<>(List.of(git.toString(), "-C", directory.toString()));
    command.addAll(List.of(arguments));
    try {
      return Subprocess.run(command, environment, input, Deadline.after(TIMEOUT), OUTPUT_LIMIT);
    } catch (IOException e) {
      throw new AgentException(ErrorCode.GIT_FAILED, "cannot run " + git + ": " + Text.cause(e), e);
    } catch (TimeoutException e) {
      throw new AgentException(
          ErrorCode.GIT_TIMEOUT,
          "git %s did not finish within %s; run it by hand to see what it waits for"
              .formatted(arguments[0], Durations.format(TIMEOUT)),
          e);
    }
  }
}
