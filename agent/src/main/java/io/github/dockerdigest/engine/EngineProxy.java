package io.github.dockerdigest.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.auth.UserDirectories;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.SmallFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the credentials of the engine's proxies, which {@code docker info} masks. They are read
 * from the engine's configuration, if it runs on this host and this user may read it.
 */
public final class EngineProxy {
  private static final String MASK = "xxxxx:xxxxx@";
  private static final Pattern WITH_LOGIN = Pattern.compile("(\\w+://)?[^/]+@(.+)");

  private EngineProxy() {}

  /** The engine's proxy variables, each with its login if that was found. */
  public static Map<String, String> variables(
      EngineInfo info, EngineAddress address, Environment environment) {
    Map<String, String> variables = new HashMap<>(info.proxyVariables());
    if (address.uri().getScheme().equals("unix")) {
      Path pidFile = Path.of(address.uri().getPath()).resolveSibling("docker.pid");
      variables.replaceAll(
          (name, reportedUrl) ->
              reportedUrl.contains(MASK)
                  ? configured(name, pidFile, environment)
                      .filter(value -> masked(value).equals(reportedUrl))
                      .findFirst()
                      .orElse(reportedUrl)
                  : reportedUrl);
    }
    return variables;
  }

  /** In dockerd's order of precedence: its flags, daemon.json, and its environment. */
  private static Stream<String> configured(String variable, Path pidFile, Environment environment) {
    String option = variable.toLowerCase(Locale.ROOT).replace('_', '-');
    String pid = read(pidFile).strip();
    Function<String, List<String>> ofProcess =
        file ->
            pid.matches("[0-9]+")
                ? List.of(read(Path.of("/proc", pid, file)).split("\0", -1))
                : List.of();
    String arguments = String.join("=", ofProcess.apply("cmdline"));
    Stream<String> flags =
        Pattern.compile("--" + option + "=([^@]*@[^=]*)")
            .matcher(arguments)
            .results()
            .map(flag -> flag.group(1));
    Stream<String> files =
        Stream.of(Path.of("/etc"), UserDirectories.config(environment))
            .map(directory -> inDaemonJson(directory.resolve("docker/daemon.json"), option));
    Stream<String> inherited =
        ofProcess.apply("environ").stream()
            .filter(entry -> entry.toUpperCase(Locale.ROOT).startsWith(variable + "="))
            .sorted()
            .map(entry -> entry.substring(variable.length() + 1));
    return Stream.of(flags, files, inherited).flatMap(Function.identity());
  }

  private static String masked(String proxy) {
    Matcher parts = WITH_LOGIN.matcher(proxy);
    return parts.matches() ? requireNonNullElse(parts.group(1), "") + MASK + parts.group(2) : proxy;
  }

  private static String inDaemonJson(Path file, String option) {
    try {
      return Json.text(Json.parse(read(file).getBytes(UTF_8)).path("proxies").path(option));
    } catch (IOException e) {
      return "";
    }
  }

  private static String read(Path file) {
    try {
      return new String(SmallFiles.read(file), UTF_8);
    } catch (AgentException unreadable) {
      return "";
    }
  }
}
