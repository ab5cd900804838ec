package io.github.dockerdigest.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Subprocess;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.ContainerFiles;
import io.github.dockerdigest.engine.Inspection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * A service as Compose reads it from the current files. It holds secrets, so it must never be
 * printed or logged.
 */
final class ComposeModel {
  private static final Pattern UNSET =
      Pattern.compile(
          "\"(\\w+)\\\\?\" variable is not set|required variable \"?(\\w+)\"? is missing");
  private static final List<String> ALL_PROFILES = List.of("--profile=*");
  private static final List<String> CONFIG = List.of("config", "--format=json");

  /**
   * Compose expands {@code ~} even without interpolation. Using this value as the home directory
   * reveals each expansion.
   */
  private static final String HOME_MARKER = "/docker-digest-home";

  /** A dummy value for a variable. It is valid as a name, a port, a size or a count. */
  private static final String PLACEHOLDER = "1";

  private final ComposeProgram compose;
  private final ComposeService service;
  private final List<String> options;
  private final List<String> unset;
  private final boolean interpolated;
  private final JsonNode project;

  private ComposeModel(
      ComposeProgram compose,
      ComposeService service,
      List<String> options,
      Subprocess.Result config) {
    this.compose = compose;
    this.service = service;
    this.options = options;
    this.unset =
        UNSET
            .matcher(config.stderr())
            .results()
            .map(found -> found.group(found.group(1) == null ? 2 : 1))
            .distinct()
            .sorted()
            .toList();
    this.interpolated = config.status() == 0 || unset.isEmpty();
    this.project = interpolated ? parse(config.stdout()) : uninterpolated().project();
  }

  /** For a service whose files cannot be read. */
  static ComposeModel empty(ComposeProgram compose, ComposeService service) {
    String project = Json.string(Map.of("services", Map.of(service.name(), Map.of())));
    return new ComposeModel(
        compose, service, service.options(), new Subprocess.Result(0, project, ""));
  }

  /** Reads the whole project, so that all of its services share one run of Compose. */
  static ComposeModel readShared(ComposeProgram compose, ComposeService service) {
    new ComposeFiles(service).requireReadable();
    List<String> options = join(service.options(), ALL_PROFILES);
    Subprocess.Result config = compose.read(service, join(options, CONFIG));
    // The error may be in another service.
    return isInvalid(config)
        ? read(compose, service)
        : new ComposeModel(compose, service, options, config);
  }

  /** If the project requires a variable that has no value, the definition is uninterpolated. */
  static ComposeModel read(ComposeProgram compose, ComposeService service) {
    new ComposeFiles(service).requireReadable();
    List<String> command = join(CONFIG, List.of("--", service.name()));
    List<String> options = service.options();
    if (isInvalid(compose.read(service, join(options, command)))) {
      // No label records the profiles. Naming a service enables its profiles, but not those of its
      // dependencies.
      options = join(options, ALL_PROFILES);
    }
    return new ComposeModel(
        compose, service, options, compose.read(service, join(options, command)));
  }

  /**
   * Reads the service again with the variables and the home directory that were recovered from its
   * container. Required variables that cannot affect the result get a placeholder.
   *
   * @param recreate whether Compose will recreate the service, and not only run its hooks
   */
  ComposeModel asStarted(Inspection replica, ContainerFiles files, boolean recreate) {
    ComposeDefinition template = uninterpolated();
    Set<String> needed = template.variables(recreate);
    Map<String, String> variables =
        new TreeMap<>(
            ComposeVariables.recover(template, replica, path -> files.text(replica, path)));
    Map<String, String> proxies = recreate ? ComposeShell.proxiesOf(replica) : null;
    while (true) {
      ComposeModel model =
          read(compose.with(new ComposeShell(Map.copyOf(variables), proxies)), service);
      List<String> irrelevant =
          model.unset.stream()
              .filter(name -> !needed.contains(name) && !variables.containsKey(name))
              .toList();
      if (model.interpolated || irrelevant.isEmpty()) {
        return model;
      }
      irrelevant.forEach(name -> variables.put(name, PLACEHOLDER));
    }
  }

  ComposeService service() {
    return service;
  }

  ComposeShell shell() {
    return compose.shell();
  }

  /** The options with which Compose can read the project. */
  List<String> options() {
    return options;
  }

  ComposeDefinition definition() {
    return new ComposeDefinition(project, service.name());
  }

  /** The variables that the project uses and that have no value. */
  List<String> unset() {
    return unset;
  }

  /** Runs a command that changes nothing. */
  Subprocess.Result query(List<String> arguments) {
    return compose.query(service, join(options, arguments), "");
  }

  /** The definition with its variables as written, and with {@code ${HOME}} for {@code ~}. */
  ComposeDefinition uninterpolated() {
    List<String> arguments =
        join(
            service.options(),
            ALL_PROFILES,
            CONFIG,
            List.of("--no-interpolate", "--no-consistency"));
    Subprocess.Result config =
        compose.with(new ComposeShell(Map.of("HOME", HOME_MARKER), null)).read(service, arguments);
    // Compose fails here on a variable in some numeric fields, such as `ulimits`.
    String json = config.status() == 0 ? config.stdout() : new ComposeFiles(service).mergedJson();
    return new ComposeDefinition(
        parse(json.replace(HOME_MARKER, "${HOME}").replace("\"~", "\"${HOME}")), service.name());
  }

  /** The config hash that {@code compose up} would give the service. */
  Optional<String> hash(ObjectNode resolvedReferences) {
    // `up` hashes a service after it has read its env_file and replaced the names of other services
    // by container ids. `config --hash` does neither, so it gets a model in which both are done.
    JsonNode resolved = project.deepCopy();
    // Other services may need variables that are unknown here.
    resolved.withObjectProperty("services").retain(service.name());
    ((ObjectNode) resolved.path("services").path(service.name())).setAll(resolvedReferences);
    List<String> fromInput =
        List.of(
            "--project-name=" + service.project(),
            "--project-directory=" + service.directory(),
            "--file=-");
    // Normalizing again would add the ids in volumes_from to depends_on.
    List<String> noNormalize =
        resolvedReferences.has("volumes_from") && !service.underscores()
            ? List.of("--no-normalize")
            : List.of();
    return hashIn(
        compose.query(
            service, join(fromInput, hashArguments(), noNormalize), Json.string(resolved)));
  }

  /** Compose before 2.29.3 hashes {@code depends_on}, unless it is run with {@code --no-deps}. */
  boolean hasHash(String hash, ObjectNode resolvedReferences) {
    ObjectNode withoutDependencies = resolvedReferences.deepCopy().set("depends_on", Json.object());
    return hash(resolvedReferences).filter(hash::equals).isPresent()
        || hashIn(query(hashArguments())).filter(hash::equals).isPresent()
        || hash(withoutDependencies).filter(hash::equals).isPresent();
  }

  @SafeVarargs
  static List<String> join(List<String>... lists) {
    List<String> joined = new ArrayList<>();
    for (List<String> list : lists) {
      joined.addAll(list);
    }
    return joined;
  }

  private static boolean isInvalid(Subprocess.Result config) {
    return config.status() != 0 && !config.stderr().contains("required variable");
  }

  private List<String> hashArguments() {
    return join(ALL_PROFILES, List.of("config", "--no-consistency", "--hash=" + service.name()));
  }

  private Optional<String> hashIn(Subprocess.Result result) {
    return Optional.of(result.stdout().strip())
        .filter(line -> line.startsWith(service.name() + " "))
        .map(line -> line.substring(service.name().length() + 1));
  }

  private JsonNode parse(String json) {
    try {
      JsonNode parsed = Json.parse(json.getBytes(UTF_8));
      if (parsed.path("services").path(service.name()).isObject()) {
        return parsed;
      }
    } catch (IOException mayQuoteSecrets) {
      // Reported below, without the parser's message.
    }
    throw Refusals.of(
        service,
        "Compose cannot read it from its files",
        "`docker compose %s config %s` shows why"
            .formatted(
                String.join(" ", service.options().stream().map(Text::printable).toList()),
                Text.printable(service.name())));
  }
}
