package io.github.dockerdigest.spec;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import java.io.StringReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** Reads hooks from YAML. Each argument stays text, and no error repeats one. */
final class HooksParser {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(5);
  private static final List<String> POINTS =
      Stream.of(Hook.Point.values()).map(Hook.Point::toString).toList();
  private static final List<String> FIELDS =
      List.of("exec", "run", "host", "in", "only", "timeout");

  private HooksParser() {}

  static List<Hook> parse(String text) {
    Node root;
    try {
      root = new Yaml().compose(new StringReader(text));
    } catch (YAMLException e) {
      throw invalid("this is not valid YAML");
    }
    List<Hook> hooks = new ArrayList<>();
    fields(root, "hooks", POINTS)
        .forEach(
            (name, value) ->
                items(value)
                    .forEach(
                        item ->
                            hooks.add(
                                hook(
                                    Hook.Point.valueOf(
                                        name.toUpperCase(Locale.ROOT).replace('-', '_')),
                                    item))));
    return hooks;
  }

  private static Hook hook(Hook.Point point, Node node) {
    String what = "a hook in " + point;
    Map<String, Node> fields = fields(node, what, FIELDS);
    List<Hook.Kind> kinds =
        Stream.of(Hook.Kind.values()).filter(kind -> fields.containsKey(kind.toString())).toList();
    if (kinds.size() != 1) {
      throw invalid(what + " needs exactly one of exec, run and host");
    }
    Hook.Kind kind = kinds.get(0);
    if (!(fields.get(kind.toString()) instanceof SequenceNode command)
        || command.getValue().isEmpty()) {
      throw invalid(
          "%s in %s is not a list of arguments, and no shell splits it".formatted(kind, point));
    }
    Optional<String> in = Optional.ofNullable(fields.get("in")).map(value -> text(value, what));
    if (in.isPresent() && kind != Hook.Kind.EXEC) {
      throw invalid(what + " has `in`, which only exec takes");
    }
    if (in.isEmpty() && kind == Hook.Kind.EXEC && point == Hook.Point.BEFORE_START) {
      throw invalid("exec in before-start needs `in`, as the workload is stopped; or use run");
    }
    return new Hook(
        point,
        kind,
        texts(command, what),
        in.orElse(""),
        Optional.ofNullable(fields.get("only")).map(value -> texts(value, what)).orElse(List.of()),
        Optional.ofNullable(fields.get("timeout"))
            .map(value -> Durations.parsePositive(text(value, what)))
            .orElse(DEFAULT_TIMEOUT));
  }

  /** Accepts {@code _} for {@code -}, as Puppet spells the keys. */
  private static Map<String, Node> fields(@Nullable Node node, String what, List<String> known) {
    if (!(node instanceof MappingNode mapping)) {
      throw invalid(what + " must be a map");
    }
    Map<String, Node> fields = new LinkedHashMap<>();
    for (NodeTuple field : mapping.getValue()) {
      String name = text(field.getKeyNode(), what).replace('_', '-');
      if (!known.contains(name)) {
        throw invalid(
            "%s has no key %s, only %s"
                .formatted(what, Text.quoted(name), String.join(", ", known)));
      }
      if (fields.put(name, field.getValueNode()) != null) {
        throw invalid(name + " is set twice");
      }
    }
    return fields;
  }

  private static List<Node> items(Node oneOrList) {
    return oneOrList instanceof SequenceNode list ? list.getValue() : List.of(oneOrList);
  }

  private static List<String> texts(Node oneOrList, String what) {
    return items(oneOrList).stream().map(item -> text(item, what)).toList();
  }

  private static String text(Node node, String what) {
    if (node instanceof ScalarNode scalar) {
      return scalar.getValue();
    }
    throw invalid(what + " has a list or a map in place of text");
  }

  private static AgentException invalid(String why) {
    return new AgentException(
        ErrorCode.INVALID_VALUE,
        why + "; write {before-stop: {exec: [pg_dump, -f, /backup/db.sql], in: db, timeout: 10m}}");
  }
}
