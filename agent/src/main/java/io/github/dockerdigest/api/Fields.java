package io.github.dockerdigest.api;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Version;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The fields of a request. One that nobody reads is an error, so that none is ever ignored. */
final class Fields {
  private final JsonNode object;
  private final Set<String> read = new HashSet<>();

  Fields(JsonNode object) {
    if (!object.isObject()) {
      throw new AgentException(ErrorKind.CONFIG, "expected a JSON object; see docs/protocol.md");
    }
    this.object = object;
  }

  JsonNode node(String name) {
    read.add(name);
    return object.path(name);
  }

  <T> Optional<T> value(String name, Function<String, T> parser) {
    JsonNode node = node(name);
    return node.isMissingNode() || node.isNull()
        ? Optional.empty()
        : Optional.of(parse(name, node, parser));
  }

  <T> T required(String name, Function<String, T> parser) {
    return value(name, parser)
        .orElseThrow(() -> new AgentException(ErrorKind.CONFIG, name + " is missing"));
  }

  /** A lone value counts as a list of one. */
  <T> List<T> list(String name, Function<String, T> parser) {
    JsonNode node = node(name);
    return node.isArray()
        ? Json.elements(node).stream().map(element -> parse(name, element, parser)).toList()
        : value(name, parser).stream().toList();
  }

  boolean isEmptyList(String name) {
    return node(name).isArray() && node(name).isEmpty();
  }

  /** One of two words, as a boolean. */
  Optional<Boolean> choice(String name, String yes, String no) {
    return value(
        name,
        text -> {
          if (!text.equals(yes) && !text.equals(no)) {
            throw new AgentException(
                ErrorKind.CONFIG, Text.quoted(text) + " is neither " + yes + " nor " + no);
          }
          return text.equals(yes);
        });
  }

  void requireNoOthers() {
    for (Map.Entry<String, JsonNode> field : object.properties()) {
      if (!read.contains(field.getKey())) {
        throw new AgentException(
            ErrorKind.CONFIG,
            "docker-digest %s does not know the field %s; upgrade the agent to the module's version"
                .formatted(Version.NUMBER, Text.quoted(field.getKey())));
      }
    }
  }

  private static <T> T parse(String name, JsonNode node, Function<String, T> parser) {
    if (!node.isValueNode()) {
      throw new AgentException(ErrorKind.CONFIG, name + " must be a single value");
    }
    try {
      return parser.apply(node.asText());
    } catch (AgentException failure) {
      throw name.equals("image") ? failure : failure.within(name);
    }
  }
}
