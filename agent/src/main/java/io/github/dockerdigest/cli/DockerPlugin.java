package io.github.dockerdigest.cli;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Version;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Lets the program run as the Docker CLI plugin {@code docker digest}. */
final class DockerPlugin {
  private static final String NAME = "digest";
  private static final String SET_BY_DOCKER = "DOCKER_CLI_PLUGIN_ORIGINAL_CLI_COMMAND";

  /**
   * The plugin's own arguments, and the environment with {@code docker}'s global options applied.
   */
  record Call(List<String> args, Environment environment) {}

  private DockerPlugin() {}

  static boolean isMetadataRequest(List<String> args) {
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
    if (!args.isEmpty() && args.get(0).equals(NAME)) {
      return new Call(args.subList(1, args.size()), environment);
    }
    if (environment.get(SET_BY_DOCKER).isEmpty() || !args.contains(NAME)) {
      return new Call(args, environment);
    }
    DockerOptions docker = new DockerOptions();
    new CommandLine(docker)
        .setStopAtPositional(true)
        .setOverwrittenOptionsAllowed(true)
        .setExpandAtFiles(false)
        .parseArgs(args.toArray(String[]::new));
    return docker.rest.indexOf(NAME) == 0
        ? new Call(docker.rest.subList(1, docker.rest.size()), docker.applyTo(environment))
        : new Call(args, environment);
  }

  /** Docker's global options. Any other is refused: ignoring it could select the wrong engine. */
  @Command(name = "docker")
  static final class DockerOptions {
    private final Map<String, String> variables = new HashMap<>();

    @Spec @Nullable CommandSpec spec;

    @Parameters List<String> rest = new ArrayList<>();

    @Option(names = {"-D", "--debug"})
    boolean debug;

    @Option(names = {"-l", "--log-level"})
    String logLevel = "";

    @Option(names = {"-H", "--host"})
    void host(String address) {
      variables.put("DOCKER_HOST", address);
    }

    @Option(names = {"-c", "--context"})
    void context(String name) {
      variables.put("DOCKER_CONTEXT", name);
      variables.putIfAbsent("DOCKER_HOST", "");
    }

    @Option(names = "--config")
    void config(String directory) {
      variables.put("DOCKER_CONFIG", directory);
    }

    @Option(names = "--tls")
    void tls(boolean on) {
      variables.put("DOCKER_TLS", on ? "1" : "");
    }

    @Option(names = "--tlsverify")
    void tlsVerify(boolean on) {
      variables.put("DOCKER_TLS", "1");
      variables.put("DOCKER_TLS_VERIFY", on ? "1" : "");
    }

    @SuppressWarnings("DoNotCallSuggester") // Only picocli calls it.
    @Option(names = {"--tlscacert", "--tlscert", "--tlskey"})
    void tlsFile(String path) {
      throw new ParameterException(
          requireNonNull(spec).commandLine(),
          "`docker digest` cannot use the single file %s; put ca.pem, cert.pem and key.pem in one directory, and name that in DOCKER_CERT_PATH"
              .formatted(path));
    }

    Environment applyTo(Environment environment) {
      Map<String, String> all = new HashMap<>(environment.variables());
      all.putAll(variables);
      return new Environment(all);
    }
  }
}
