package io.github.dockerdigest.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.SmallFiles;
import io.github.dockerdigest.base.Text;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** The files of a service's Compose project. */
record ComposeFiles(ComposeService service) {
  private static final Pattern REFERS_TO_FILES =
      Pattern.compile("\\b(include|extends|env_file|label_file)\\W?\\s*:");
  private static final Pattern INCLUDES = Pattern.compile("\\b(include|extends)\\W?\\s*:");
  private static final Pattern ASSIGNMENT =
      Pattern.compile("(?m)^\\s*(?:export\\s+)?(\\w+)\\s*[=:]");
  private static final int DEEPEST_INCLUDE = 8;

  boolean areReadable() {
    return !service.files().isEmpty() && namedFiles().stream().allMatch(Files::isReadable);
  }

  /** The options of {@code docker run} that mount the files in a container. */
  String mountOptions() {
    return Stream.concat(
            Stream.of(Path.of(service.directory())),
            namedFiles().stream().filter(file -> !file.startsWith(service.directory())))
        .map(path -> "`--volume %1$s:%1$s:ro`".formatted(Text.printable(path.toString())))
        .collect(Collectors.joining(" and "));
  }

  private List<Path> namedFiles() {
    return resolve(Stream.concat(service.files().stream(), service.envFiles().stream()));
  }

  void requireReadable() {
    String remedy = "run `docker compose up --detach` from files that stay on this host";
    if (service.files().isEmpty() || service.files().contains("-")) {
      throw Refusals.of(service, "its labels name no Compose file", remedy);
    }
    for (Path file : namedFiles()) {
      if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
        throw Refusals.of(
            service,
            Text.quoted(file.toString()) + " is missing or cannot be read",
            "restore it, or " + remedy);
      }
    }
  }

  /**
   * Returns a value that changes if a file that Compose is given, or its {@code .env}, is edited.
   */
  List<Instant> changeTimes() {
    return Stream.concat(composeFiles().stream(), envFiles().stream())
        .map(ComposeFiles::changeTime)
        .toList();
  }

  /** The variables that are set in env files which have not changed since {@code time}. */
  Set<String> variablesUnchangedSince(Instant time) {
    return envFiles().stream()
        .filter(file -> Files.isRegularFile(file) && changeTime(file).isBefore(time))
        .flatMap(file -> ASSIGNMENT.matcher(read(file)).results())
        .map(assignment -> assignment.group(1))
        .collect(Collectors.toSet());
  }

  /**
   * Whether the Compose files, and the files that they refer to, are older than the given time.
   * False if unknown.
   */
  boolean areUnchangedSince(Instant time) {
    try {
      return composeFiles().stream()
          .allMatch(file -> isUnchanged(file, Path.of(service.directory()), time, 0));
    } catch (YAMLException | IllegalArgumentException | AgentException unreadable) {
      return false;
    }
  }

  /** Like {@link #areUnchangedSince}, but cheap: also false if the files include others. */
  boolean areSelfContainedAndUnchangedSince(Instant time) {
    return composeFiles().stream()
        .allMatch(file -> changeTime(file).isBefore(time) && !INCLUDES.matcher(read(file)).find());
  }

  /**
   * The Compose files as one JSON document. Empty if they include others, or are not plain YAML.
   */
  String mergedJson() {
    ObjectNode project = Json.object();
    try {
      for (Path file : composeFiles()) {
        String text = read(file);
        if (INCLUDES.matcher(text).find()) {
          return "";
        }
        Object document = new Yaml(new SafeConstructor(new LoaderOptions())).load(text);
        new ObjectMapper().updateValue(project, document);
      }
      return Json.string(project);
    } catch (YAMLException | IllegalArgumentException | IOException mayQuoteSecrets) {
      return "";
    }
  }

  private static boolean isUnchanged(Path file, Path directory, Instant time, int depth) {
    if (depth > DEEPEST_INCLUDE || !Files.isRegularFile(file) || !changeTime(file).isBefore(time)) {
      return false;
    }
    String text = read(file);
    if (!REFERS_TO_FILES.matcher(text).find()) {
      return true;
    }
    Node root = new Yaml().compose(new StringReader(text));
    List<Node> services =
        field(root, "services")
            .flatMap(ComposeFiles::entries)
            .map(NodeTuple::getValueNode)
            .toList();
    Stream<Node> references =
        Stream.of(
                items(field(root, "include")).flatMap(ComposeFiles::paths),
                services.stream()
                    .flatMap(each -> field(each, "extends"))
                    .flatMap(each -> field(each, "file")),
                items(
                        services.stream()
                            .flatMap(
                                each ->
                                    Stream.concat(
                                        field(each, "env_file"), field(each, "label_file"))))
                    .flatMap(ComposeFiles::paths))
            .flatMap(Function.identity());
    return references
        .map(node -> directory.resolve(node instanceof ScalarNode name ? name.getValue() : ""))
        .allMatch(other -> isUnchanged(other, other.resolve("..").normalize(), time, depth + 1));
  }

  /** An entry is a path, or a mapping with one or more of them. */
  private static Stream<Node> paths(Node entry) {
    return entry instanceof MappingNode
        ? items(Stream.concat(field(entry, "path"), field(entry, "env_file")))
        : Stream.of(entry);
  }

  /** Includes the values from mappings that are merged in with {@code <<}. */
  private static Stream<Node> field(Node node, String key) {
    return Stream.concat(
        ownField(node, key), items(ownField(node, "<<")).flatMap(merged -> field(merged, key)));
  }

  private static Stream<Node> ownField(Node node, String key) {
    return entries(node)
        .filter(
            entry -> entry.getKeyNode() instanceof ScalarNode name && name.getValue().equals(key))
        .map(NodeTuple::getValueNode);
  }

  private static Stream<NodeTuple> entries(Node node) {
    return node instanceof MappingNode mapping ? mapping.getValue().stream() : Stream.empty();
  }

  private static Stream<Node> items(Stream<Node> nodes) {
    return nodes.flatMap(
        node -> node instanceof SequenceNode list ? list.getValue().stream() : Stream.of(node));
  }

  private List<Path> composeFiles() {
    return resolve(service.files().stream());
  }

  private List<Path> envFiles() {
    return resolve(service.envFiles().isEmpty() ? Stream.of(".env") : service.envFiles().stream());
  }

  private List<Path> resolve(Stream<String> names) {
    return names.map(service::resolve).toList();
  }

  private static String read(Path file) {
    return new String(SmallFiles.read(file), UTF_8);
  }

  /** The ctime, which unlike the mtime cannot be set back. The epoch if the file is missing. */
  private static Instant changeTime(Path file) {
    try {
      return ((FileTime) Files.getAttribute(file, "unix:ctime")).toInstant();
    } catch (IOException missing) {
      return Instant.EPOCH;
    }
  }
}
