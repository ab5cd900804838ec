package io.github.dockerdigest.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.SmallFiles;
import io.github.dockerdigest.base.Subprocess;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.Inspection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a service's files say today. It holds the user's secrets, so it is never shown. */
final class ComposeModel {
  private static final Pattern UNSET = Pattern.compile("\"(\\w+)\\\\?\" variable is not set");
  private static final Pattern REQUIRED =
      Pattern.compile("required variable \"?(\\w+)\"? is missing");
  private static final Pattern NAMES_OTHER_FILES = Pattern.compile("\\b(include|extends)\\W?\\s*:");
  private static final List<String> CONFIG = List.of("config", "--format=json");
  private static final List<String> UNINTERPOLATED =
      List.of("config", "--format=json", "--no-interpolate", "--no-consistency");

  private final ComposeProgram compose;
  private final ComposeService service;
  private final List<String> options;
  private final JsonNode project;
  private final List<String> unset;

  private ComposeModel(
      ComposeProgram compose,
      ComposeService service,
      List<String> options,
      Subprocess.Result read,
      List<String> unset) {
    this.compose = compose;
    this.service = service;
    this.options = options;
    this.project = parse(read);
    this.unset = unset;
  }

  static ComposeModel read(ComposeProgram compose, ComposeService service) {
    requireFiles(service);
    // No label records the profiles, so all are enabled. The services share this one read.
    List<String> allProfiles = join(service.options(), List.of("--profile=*"));
    List<String> options = allProfiles;
    Subprocess.Result read = compose.read(service, join(options, CONFIG));
    // Another service may be invalid. Naming one enables its profiles, but not its dependencies'.
    for (List<String> retry : List.of(service.options(), allProfiles)) {
      if (read.status() != 0) {
        options = retry;
        read = compose.read(service, join(options, join(CONFIG, List.of("--", service.name()))));
      }
    }
    List<String> unset = join(names(UNSET, read), names(REQUIRED, read));
    if (read.status() != 0 && !unset.isEmpty()) {
      // It was started with variables of a shell. All but the values can be read without them.
      read = compose.read(service, join(options, UNINTERPOLATED));
    }
    return new ComposeModel(compose, service, options, read, unset);
  }

  /** The refusal for variables that were in the user's shell. */
  static AgentException lacking(ComposeService service, List<String> variables) {
    return Refusals.of(
        service,
        "its files use %s, which the agent's environment lacks"
            .formatted(String.join(", ", variables)),
        "put what it was started with in " + Text.printable(service.resolve(".env").toString()));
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
  Subprocess.Result ask(List<String> arguments) {
    return compose.ask(service, join(options, arguments), "");
  }

  /** With its variables left as they are written. */
  ComposeDefinition uninterpolated() {
    return new ComposeDefinition(
        parse(compose.read(service, join(options, join(List.of("--profile=*"), UNINTERPOLATED)))),
        service.name());
  }

  /** Whether no file has changed since the container was created. False if that is unknown. */
  boolean isOlderThan(Inspection container) {
    Instant created = Instant.parse(Json.text(container.json().path("Created")));
    try {
      for (String file : service.files()) {
        Path path = service.resolve(file);
        if (((FileTime) Files.getAttribute(path, "unix:ctime")).toInstant().isAfter(created)
            || NAMES_OTHER_FILES.matcher(new String(SmallFiles.read(path), UTF_8)).find()) {
          return false;
        }
      }
      return true;
    } catch (IOException unknown) {
      return false;
    }
  }

  /** The config hash that {@code compose up} would give the service. */
  Optional<String> hash(ObjectNode resolvedReferences) {
    // `up` hashes a service after it has read its env_file and put container ids in place of other
    // services. `config --hash` does neither, so it is handed a model in which both are done.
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
    List<String> asItIs =
        resolvedReferences.has("volumes_from") && !service.underscores()
            ? List.of("--no-normalize")
            : List.of();
    return hashIn(
        compose.ask(service, join(join(fromInput, hashing()), asItIs), Json.string(resolved)));
  }

  /** Compose before 2.29.3 hashes {@code depends_on}, unless it is run with {@code --no-deps}. */
  boolean hashesTo(String hash, ObjectNode resolvedReferences) {
    ObjectNode withoutDependencies = resolvedReferences.deepCopy().set("depends_on", Json.object());
    return hash(resolvedReferences).filter(hash::equals).isPresent()
        || hashIn(ask(hashing())).filter(hash::equals).isPresent()
        || hash(withoutDependencies).filter(hash::equals).isPresent();
  }

  private List<String> hashing() {
    return List.of("--profile=*", "config", "--no-consistency", "--hash=" + service.name());
  }

  private Optional<String> hashIn(Subprocess.Result result) {
    return Optional.of(result.stdout().strip())
        .filter(line -> line.startsWith(service.name() + " "))
        .map(line -> line.substring(service.name().length() + 1));
  }

  static List<String> join(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  private static void requireFiles(ComposeService service) {
    String remedy = "run `docker compose up --detach` from files that stay on this host";
    if (service.files().isEmpty() || service.files().contains("-")) {
      throw Refusals.of(service, "its labels name no Compose file", remedy);
    }
    for (String file : join(service.files(), service.envFiles())) {
      Path path = service.resolve(file);
      if (!Files.isRegularFile(path) || !Files.isReadable(path)) {
        throw Refusals.of(
            service,
            Text.quoted(path.toString()) + " is missing or cannot be read",
            "put it back, or " + remedy);
      }
    }
  }

  private JsonNode parse(Subprocess.Result result) {
    try {
      JsonNode parsed = Json.parse(result.stdout().getBytes(UTF_8));
      if (parsed.path("services").path(service.name()).isObject()) {
        return parsed;
      }
    } catch (IOException quotesTheModel) {
      // Reported below, without the parser's words.
    }
    throw unreadable(service);
  }

  private static AgentException unreadable(ComposeService service) {
    return Refusals.of(
        service,
        "Compose cannot read it from its files",
        "`docker compose %s config %s` shows why"
            .formatted(
                String.join(" ", service.options().stream().map(Text::printable).toList()),
                Text.printable(service.name())));
  }

  private static List<String> names(Pattern pattern, Subprocess.Result result) {
    return pattern
        .matcher(result.stderr())
        .results()
        .map(found -> found.group(1))
        .distinct()
        .sorted()
        .limit(20)
        .toList();
  }
}
