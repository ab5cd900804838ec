package io.github.dockerdigest.api;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.exc.InvalidNullException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Version;
import io.github.dockerdigest.image.Reference;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Binds requests to records. An unknown field is an error, so that an old agent never ignores a new
 * attribute. Jackson's own messages are never shown, as they can quote a password.
 */
final class Requests {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enable(DeserializationFeature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
          .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.SKIP))
          .addModule(
              new SimpleModule()
                  .addDeserializer(String.class, new Scalar<>(text -> text))
                  .addDeserializer(Boolean.class, new Scalar<>(Requests::parseBoolean))
                  .addDeserializer(Reference.class, new Scalar<>(Reference::parse)))
          .build();

  private Requests() {}

  static <T> T bind(@Nullable JsonNode json, Class<T> type) {
    if (json == null || !json.isObject()) {
      throw invalid("expected a JSON object; see docs/protocol.md");
    }
    try {
      return MAPPER.treeToValue(json, type);
    } catch (JsonMappingException e) {
      throw explain(e);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException("a tree has no syntax errors", e);
    }
  }

  /** Parses an optional field. An error starts with the field's name. */
  static <T> Optional<T> parse(String field, @Nullable String text, Function<String, T> parser) {
    try {
      return Optional.ofNullable(text).map(parser);
    } catch (AgentException failure) {
      throw failure.within(field);
    }
  }

  static boolean parseBoolean(String text) {
    return isFirst(text, "true", "false");
  }

  /** Whether {@code on_error} is {@code fail}. Its default is {@code warn}. */
  static boolean failsOnError(@Nullable String onError) {
    return parse("on_error", onError, text -> isFirst(text, "fail", "warn")).orElse(false);
  }

  static Optional<Credentials> credentials(
      String prefix, @Nullable String username, @Nullable String password) {
    if (username != null && password != null) {
      return Optional.of(Credentials.basic(username, password));
    }
    if (username != null || password != null) {
      throw invalid(
          "%susername and %spassword go together; give both, or neither to use Docker's own login"
              .formatted(prefix, prefix));
    }
    return Optional.empty();
  }

  static AgentException invalid(String message) {
    return new AgentException(ErrorCode.INVALID_REQUEST, message);
  }

  static AgentException unknownField(String name) {
    return new AgentException(
        ErrorCode.UNSUPPORTED_REQUEST,
        "docker-digest %s does not support the field %s; upgrade the agent to the module's version"
            .formatted(Version.NUMBER, Text.quoted(name)));
  }

  private static boolean isFirst(String text, String first, String second) {
    if (!text.equals(first) && !text.equals(second)) {
      throw invalid(Text.quoted(text) + " is neither " + first + " nor " + second);
    }
    return text.equals(first);
  }

  private static AgentException explain(JsonMappingException error) {
    String field =
        error.getPath().stream()
            .map(JsonMappingException.Reference::getFieldName)
            .filter(Objects::nonNull)
            .reduce((outer, inner) -> inner)
            .map(Text::printable)
            .orElse("a field");
    if (error instanceof UnrecognizedPropertyException unknown) {
      return unknownField(unknown.getPropertyName());
    }
    if (error instanceof InvalidNullException missing) {
      return invalid(missing.getPropertyName() + " is missing");
    }
    if (error.getCause() instanceof AgentException failure) {
      return field.equals("image") ? failure : failure.within(field);
    }
    return invalid(field + " has the wrong type; see docs/protocol.md");
  }

  /** Parses the text of a string, a number or a boolean. */
  private static final class Scalar<T> extends JsonDeserializer<T> {
    private final Function<String, T> parser;

    Scalar(Function<String, T> parser) {
      this.parser = parser;
    }

    @Override
    public T deserialize(JsonParser json, DeserializationContext context) throws IOException {
      if (!json.currentToken().isScalarValue()) {
        throw invalid("must be a single value");
      }
      return parser.apply(json.getText());
    }
  }
}
