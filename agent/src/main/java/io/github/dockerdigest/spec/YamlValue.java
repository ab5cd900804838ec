package io.github.dockerdigest.spec;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import java.io.StringReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/**
 * A structured value of a setting, a label or an attribute. Every scalar stays text, even {@code
 * 010} or {@code no}. Errors never quote a value, which may be a secret.
 *
 * @param example a valid value, which is shown at the end of each error
 */
record YamlValue(@Nullable Node node, String example) {
  /** Also reads JSON. */
  static YamlValue parse(String text, String example) {
    try {
      return new YamlValue(new Yaml().compose(new StringReader(text)), example);
    } catch (YAMLException | IllegalArgumentException e) {
      // SnakeYAML throws the second for some tags and escapes.
      throw new YamlValue(null, example).invalid("this is not valid YAML");
    }
  }

  /** A map with any keys. {@code what} names the value in errors. */
  Map<String, YamlValue> entries(String what) {
    return entries(what, key -> key);
  }

  /** A map with known keys. Accepts {@code _} for {@code -}, as Puppet spells them. */
  Map<String, YamlValue> fields(String what, List<String> known) {
    Map<String, YamlValue> fields = entries(what, key -> key.replace('_', '-'));
    for (String name : fields.keySet()) {
      if (!known.contains(name)) {
        throw invalid(
            "%s has no key %s, only %s"
                .formatted(what, Text.quoted(name), String.join(", ", known)));
      }
    }
    return fields;
  }

  boolean isText(String text) {
    return node instanceof ScalarNode scalar && scalar.getValue().equals(text);
  }

  boolean isList() {
    return node instanceof SequenceNode;
  }

  /** The items of a list, or else the value itself. */
  List<YamlValue> items() {
    return node instanceof SequenceNode list
        ? list.getValue().stream().map(item -> new YamlValue(item, example)).toList()
        : List.of(this);
  }

  List<String> texts(String what) {
    return items().stream().map(item -> item.text(what)).toList();
  }

  String text(String what) {
    if (node instanceof ScalarNode scalar) {
      return scalar.getValue();
    }
    throw invalid(what + " has a list or a map in place of text");
  }

  /** A command, which must be a list of arguments. */
  List<String> command(String what) {
    if (!isList() || items().isEmpty()) {
      throw invalid(what + " is not a list of arguments, and no shell splits it");
    }
    return texts(what);
  }

  AgentException invalid(String why) {
    return new AgentException(ErrorCode.INVALID_VALUE, why + "; write " + example);
  }

  private Map<String, YamlValue> entries(String what, UnaryOperator<String> normalize) {
    if (!(node instanceof MappingNode mapping)) {
      throw invalid(what + " must be a map");
    }
    Map<String, YamlValue> entries = new LinkedHashMap<>();
    for (NodeTuple entry : mapping.getValue()) {
      String name = normalize.apply(new YamlValue(entry.getKeyNode(), example).text(what));
      if (entries.put(name, new YamlValue(entry.getValueNode(), example)) != null) {
        throw invalid(Text.printable(name) + " is set twice");
      }
    }
    return entries;
  }
}
