package io.github.dockerdigest.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.deser.std.FromStringDeserializer;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializerBase;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** The agent's JSON format: snake_case names, RFC 3339 times and durations such as {@code 30s}. */
public final class Json {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .addModule(
              new SimpleModule()
                  .addSerializer(Instant.class, ToStringSerializer.instance)
                  .addDeserializer(Instant.class, new TextReader<>(Instant.class, Instant::parse))
                  .addSerializer(Duration.class, new DurationWriter())
                  .addDeserializer(
                      Duration.class, new TextReader<>(Duration.class, Durations::parse)))
          .build();

  private Json() {}

  public static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  /**
   * Parses a document. The exception's message may quote the input, so do not show it if the input
   * can contain a secret.
   */
  public static JsonNode parse(byte[] bytes) throws IOException {
    try {
      return MAPPER.readTree(bytes);
    } catch (CharConversionException e) {
      // Jackson reads leading zero bytes as UTF-32. Report that as bad JSON, not as an I/O error.
      throw new JsonParseException(null, "not UTF-8", e);
    }
  }

  /** Binds a tree to a record. An unknown field is an error. */
  public static <T> T bind(JsonNode tree, Class<T> type) throws JsonProcessingException {
    return MAPPER.treeToValue(tree, type);
  }

  public static ObjectNode tree(Object record) {
    return MAPPER.valueToTree(record);
  }

  public static byte[] bytes(Object value) {
    try {
      return MAPPER.writeValueAsBytes(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String string(Object value) {
    return new String(bytes(value), UTF_8);
  }

  /**
   * Returns a node's text, or an empty string if it is missing or null. Servers use both for "not
   * set".
   */
  public static String text(JsonNode node) {
    return node.isValueNode() && !node.isNull() ? node.asText() : "";
  }

  /** The elements of an array, or the values of an object; none for anything else. */
  public static List<JsonNode> elements(JsonNode node) {
    List<JsonNode> elements = new ArrayList<>();
    node.forEach(elements::add);
    return elements;
  }

  public static List<String> strings(JsonNode array) {
    return elements(array).stream().map(Json::text).toList();
  }

  public static Map<String, String> stringMap(JsonNode object) {
    Map<String, String> map = new TreeMap<>();
    object.properties().forEach(field -> map.put(field.getKey(), text(field.getValue())));
    return Collections.unmodifiableMap(map);
  }

  private static final class TextReader<T> extends FromStringDeserializer<T> {
    private final Function<String, T> parser;

    TextReader(Class<T> type, Function<String, T> parser) {
      super(type);
      this.parser = parser;
    }

    @Override
    protected T _deserialize(String text, DeserializationContext context) {
      return parser.apply(text);
    }
  }

  private static final class DurationWriter extends ToStringSerializerBase {
    DurationWriter() {
      super(Duration.class);
    }

    @Override
    public String valueToString(Object duration) {
      return Durations.format((Duration) duration);
    }
  }
}
