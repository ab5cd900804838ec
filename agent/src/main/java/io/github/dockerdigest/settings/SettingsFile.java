package io.github.dockerdigest.settings;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Spelling;
import io.github.dockerdigest.base.StraySpace;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.YamlErrors;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.UpdatePolicy;
import io.github.dockerdigest.spec.Values;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Reads the YAML settings file. Values are read as text, so YAML's implicit types do not apply. */
final class SettingsFile {
  private static final int SIZE_LIMIT = 1 << 20;
  private static final int INLINE_DEPTH = 4;
  private static final List<String> COPY_FIELDS = List.of("source", "target", "platform");

  private final Path file;
  private final Map<Setting<?>, List<RawValue>> given = new HashMap<>();

  private SettingsFile(Path file) {
    this.file = file;
  }

  static Map<Setting<?>, List<RawValue>> read(Path file) {
    SettingsFile reader = new SettingsFile(file);
    Node root = reader.compose(reader.text());
    if (root instanceof MappingNode mapping) {
      mapping.getValue().forEach(reader::add);
    } else if (root != null && !isEmpty(root)) {
      throw reader.invalid(
          root, "write each setting as `name: value`, with a space after the colon");
    }
    return reader.given;
  }

  private String text() {
    try (InputStream input = Files.newInputStream(file)) {
      byte[] bytes = input.readNBytes(SIZE_LIMIT + 1);
      if (bytes.length > SIZE_LIMIT) {
        throw new AgentException(
            ErrorCode.INVALID_SETTING, file + " is over 1 MiB; check that it is the settings file");
      }
      return new String(bytes, Text.charsetOf(bytes));
    } catch (IOException e) {
      throw new AgentException(
          ErrorCode.INVALID_SETTING,
          "could not read the settings in %s: %s; fix that, or name another file with --config"
              .formatted(file, Text.cause(e)));
    }
  }

  private @Nullable Node compose(String text) {
    List<String> lines = text.replaceFirst("^\ufeff", "").lines().toList();
    for (int number = 0; number < lines.size(); number++) {
      Optional<String> stray = StraySpace.lookalikeIn(lines.get(number));
      if (stray.isPresent()) {
        throw invalid(number, stray.get());
      }
    }
    LoaderOptions options = new LoaderOptions();
    try {
      return new Composer(new ParserImpl(new StreamReader(text), options), new Resolver(), options)
          .getSingleNode();
    } catch (MarkedYAMLException e) {
      Mark mark = e.getProblemMark();
      if (mark.getLine() < lines.size() && lines.get(mark.getLine()).contains("\t")) {
        throw invalid(mark.getLine(), "YAML allows no tab here; use spaces");
      }
      throw invalid(YamlErrors.mark(e).getLine(), YamlErrors.cause(e));
    } catch (ReaderException e) {
      long line =
          text.codePoints().limit(e.getPosition()).filter(character -> character == '\n').count();
      throw invalid(line, "it has a control character; save the file as UTF-8 text");
    } catch (YAMLException | IllegalArgumentException e) {
      throw new AgentException(
          ErrorCode.INVALID_SETTING, file + " is not valid YAML: " + Text.cause(e));
    }
  }

  private void add(NodeTuple entry) {
    Setting<?> setting = setting(entry.getKeyNode());
    Node value = entry.getValueNode();
    boolean list = setting.form() == Setting.Form.LIST;
    if (isEmpty(value) && !list) {
      throw invalid(
          entry.getKeyNode(), setting.name() + " has no value; give one, or remove the line");
    }
    if (setting.equals(Setting.NOTIFY_EVENTS)
        && value instanceof SequenceNode events
        && events.getValue().isEmpty()) {
      // An empty list means no events, but would be read as "not set" and give the default.
      value =
          new ScalarNode(
              Tag.STR,
              "none",
              value.getStartMark(),
              value.getEndMark(),
              DumperOptions.ScalarStyle.PLAIN);
    }
    List<Node> items =
        list && value instanceof SequenceNode sequence
            ? sequence.getValue()
            : isEmpty(value) ? List.of() : List.of(value);
    if (given.put(setting, items.stream().flatMap(item -> values(setting, item)).toList())
        != null) {
      throw invalid(entry.getKeyNode(), setting.name() + " is set twice; remove one");
    }
  }

  private Setting<?> setting(Node key) {
    String typed = key instanceof ScalarNode scalar ? scalar.getValue() : "";
    List<String> names = Setting.ALL.stream().map(Setting::name).toList();
    int index = names.indexOf(typed.replace('_', '-'));
    if (index < 0) {
      String suggestion = Spelling.suggestion(typed, names);
      throw invalid(
          key,
          Text.quoted(typed)
              + " is not a setting"
              + (suggestion.isEmpty() ? "; they are " + String.join(", ", names) : suggestion));
    }
    return Setting.ALL.get(index);
  }

  private Stream<RawValue> values(Setting<?> setting, Node item) {
    if (!setting.equals(Setting.IMAGES) || !(item instanceof MappingNode images)) {
      return Stream.of(value(setting, item));
    }
    Set<Reference> seen = new HashSet<>();
    List<RawValue> values = new ArrayList<>();
    for (NodeTuple entry : images.getValue()) {
      RawValue image = value(setting, entry.getKeyNode());
      if (PolicyKey.named(image.text()).isPresent()) {
        throw invalid(
            entry.getKeyNode(),
            image.text() + " is a key, not an image; indent it under its image");
      }
      if (!seen.add(image.as(Setting.IMAGES))) {
        throw invalid(entry.getKeyNode(), image.text() + " is listed twice; merge its entries");
      }
      values.add(new RawValue(image.text(), image.place(), policy(entry.getValueNode())));
    }
    return values.stream();
  }

  /** The keys under one entry of {@code images}. */
  private UpdatePolicy policy(Node keys) {
    UpdatePolicy policy = UpdatePolicy.EMPTY;
    if (isEmpty(keys)) {
      return policy;
    }
    if (!(keys instanceof MappingNode mapping)) {
      throw invalid(
          keys,
          "an image takes keys, such as {min-age: 2h}; write its name as name:tag, with no space");
    }
    for (NodeTuple entry : mapping.getValue()) {
      String name = entry.getKeyNode() instanceof ScalarNode scalar ? scalar.getValue() : "";
      try {
        PolicyKey<?> key = PolicyKey.parse(name);
        if (policy.find(key).isPresent()) {
          throw Values.invalid(name, "is set twice; remove one");
        }
        Node value = entry.getValueNode();
        if (isEmpty(value) || (value instanceof SequenceNode && !key.takesMap())) {
          throw Values.invalid(name, "takes a single value");
        }
        policy = policy.with(key, inline(value));
      } catch (AgentException error) {
        throw invalid(
            entry.getKeyNode(),
            (error.getMessage().startsWith(Text.quoted(name)) ? "" : name + ": ")
                + error.getMessage());
      }
    }
    return policy;
  }

  private RawValue value(Setting<?> setting, Node item) {
    String text =
        setting.equals(Setting.COPIES) && item instanceof MappingNode entry
            ? copy(entry)
            : scalar(setting, item);
    if (text.contains("\uFFFD")) {
      throw invalid(item, "this is not UTF-8; save the file as UTF-8");
    }
    RawValue value =
        new RawValue(text, place(item.getStartMark().getLine()) + ": " + setting.name());
    // A relative path would depend on whether Puppet or a shell starts the agent.
    if (value.as(setting) instanceof Path path && !path.isAbsolute()) {
      throw invalid(item, setting.name() + ": " + Text.quoted(text) + " must start with /");
    }
    return value;
  }

  private String scalar(Setting<?> setting, Node item) {
    if (item instanceof ScalarNode scalar) {
      return scalar.getValue();
    }
    if (setting.form() == Setting.Form.MAP) {
      return inline(item);
    }
    throw invalid(
        item,
        setting.name()
            + (setting.form() == Setting.Form.LIST
                ? " takes a list of plain values, one `- value` a line"
                : " takes a single value"));
  }

  /** A scalar's text, or a structured value on one line, as a flag or a label takes it. */
  private String inline(Node value) {
    return value instanceof ScalarNode scalar
        ? scalar.getValue()
        : Json.string(plain(value, INLINE_DEPTH));
  }

  private Object plain(Node node, int depth) {
    if (node instanceof ScalarNode scalar) {
      return scalar.getValue();
    }
    if (depth == 0) {
      throw invalid(node, "this is nested too deeply; write a command as {exec: [pg_isready, -q]}");
    }
    if (node instanceof SequenceNode sequence) {
      return sequence.getValue().stream().map(item -> plain(item, depth - 1)).toList();
    }
    Map<Object, Object> fields = new LinkedHashMap<>();
    for (NodeTuple field : ((MappingNode) node).getValue()) {
      Object key = plain(field.getKeyNode(), 0);
      if (fields.put(key, plain(field.getValueNode(), depth - 1)) != null) {
        throw invalid(
            field.getKeyNode(), Text.quoted(key.toString()) + " is set twice; write a list");
      }
    }
    return fields;
  }

  /** An entry of {@code copies}, in the form that the flag takes. */
  private String copy(MappingNode entry) {
    Map<String, String> fields = new HashMap<>();
    for (NodeTuple field : entry.getValue()) {
      String key = field.getKeyNode() instanceof ScalarNode name ? name.getValue() : "";
      if (!COPY_FIELDS.contains(key)) {
        throw invalid(
            field.getKeyNode(),
            "a copy has a source, a target and perhaps a platform, but no "
                + Text.quoted(key)
                + Spelling.suggestion(key, COPY_FIELDS));
      }
      if (!(field.getValueNode() instanceof ScalarNode value)
          || value.getValue().contains("=")
          || fields.put(key, value.getValue()) != null) {
        throw invalid(
            field.getKeyNode(), "a copy takes one " + key + "; start each with `- source:`");
      }
    }
    if (!fields.containsKey("source") || !fields.containsKey("target")) {
      throw invalid(entry, "a copy needs both a source and a target");
    }
    return COPY_FIELDS.stream()
        .filter(fields::containsKey)
        .map(fields::get)
        .collect(Collectors.joining("="));
  }

  private static boolean isEmpty(Node node) {
    return node.getTag().equals(Tag.NULL);
  }

  private AgentException invalid(Node node, String why) {
    return invalid(node.getStartMark().getLine(), why);
  }

  private AgentException invalid(long lineFromZero, String why) {
    return new AgentException(ErrorCode.INVALID_SETTING, place(lineFromZero) + ": " + why);
  }

  private String place(long lineFromZero) {
    return file + ", line " + (lineFromZero + 1);
  }
}
