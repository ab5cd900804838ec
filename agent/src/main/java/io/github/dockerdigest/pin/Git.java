package io.github.dockerdigest.pin;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorKind;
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

/** The user's git, in one directory. */
final class Git {
  private static final Duration PATIENCE = Duration.ofMinutes(10);
  private static final int OUTPUT_LIMIT = 256 << 20;

  /** A hook that runs the agent has these set for another directory than ours. */
  private static final Set<String> LOCATING =
      Set.of("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX");

  private final Path directory;
  private final Map<String, String> variables;

  Git(Path directory, Environment environment) {
    this(directory, new HashMap<>(environment.variables()));
    variables.keySet().removeAll(LOCATING);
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

  /** The output of a command that must succeed, without its last newline. */
  String run(String... arguments) {
    return feed("", arguments).stripTrailing();
  }

  /** For a command with {@code -z}. */
  List<String> list(String... arguments) {
    return Arrays.stream(feed("", arguments).split("\0", -1))
        .filter(item -> !item.isEmpty())
        .toList();
  }

  String feed(String input, String... arguments) {
    Subprocess.Result result = start(input, arguments);
    if (result.status() != 0) {
      throw refusal(arguments[0], result);
    }
    return result.stdout();
  }

  Subprocess.Result attempt(String... arguments) {
    return start("", arguments);
  }

  /** Git's own words, without its hints and without a login in a URL. */
  static AgentException refusal(String command, Subprocess.Result result) {
    String said =
        (result.stderr().isBlank() ? result.stdout() : result.stderr())
            .replaceAll("(?m)^hint:.*", "")
            .replaceAll("://[^/@\\s]*@", "://***@")
            .replaceAll("\\s+", " ");
    return new AgentException(
        ErrorKind.CONFIG,
        "git %s failed with status %d: %s"
            .formatted(command, result.status(), Text.printable(said)));
  }

  private Subprocess.Result start(String input, String... arguments) {
    Environment environment = new Environment(variables);
    Path git =
        environment
            .program("git")
            .orElseThrow(
                () ->
                    new AgentException(
                        ErrorKind.CONFIG,
                        "git is needed in a repository, and is not on PATH; install it"));
    List<String> command = new ArrayList<>(List.of(git.toString(), "-C", directory.toString()));
    command.addAll(List.of(arguments));
    try {
      return Subprocess.run(command, environment, input, Deadline.after(PATIENCE), OUTPUT_LIMIT);
    } catch (IOException e) {
      throw new AgentException(ErrorKind.CONFIG, "cannot run " + git + ": " + Text.cause(e), e);
    } catch (TimeoutException e) {
      throw new AgentException(
          ErrorKind.TIMEOUT,
          "git %s did not end in %s; run it by hand to see what it waits for"
              .formatted(arguments[0], Durations.format(PATIENCE)),
          e);
    }
  }
}
