package io.github.dockerdigest.api;

import static com.fasterxml.jackson.annotation.Nulls.AS_EMPTY;
import static com.fasterxml.jackson.annotation.Nulls.FAIL;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.spec.Window;
import io.github.dockerdigest.state.Declared;
import io.github.dockerdigest.sync.Resource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a RESOURCE of docs/protocol.md. */
final class Resources {
  /**
   * The fields of a resource.
   *
   * @param policy all other fields, as text
   */
  private record Request(
      @JsonSetter(nulls = FAIL) Reference image,
      @Nullable String ensure,
      @JsonSetter(nulls = AS_EMPTY) List<Reference> localTags,
      @Nullable List<String> containers,
      @Nullable List<String> services,
      @JsonSetter(nulls = AS_EMPTY) List<String> dockerRuns,
      @JsonSetter(nulls = AS_EMPTY) List<String> dockerComposes,
      @Nullable String username,
      @Nullable String password,
      @Nullable String onError,
      @Nullable String soak,
      @Nullable Boolean staged,
      @Nullable Boolean discovered,
      @Nullable Boolean noop,
      @JsonAnySetter Map<String, JsonNode> policy) {}

  private Resources() {}

  static Resource read(@Nullable JsonNode json) {
    Request request = Requests.bind(json, Request.class);
    return new Resource(
        request.image(),
        declared(request),
        Requests.credentials("", request.username(), request.password()),
        Requests.failsOnError(request.onError()),
        requireNonNullElse(request.noop(), false));
  }

  /** Empty for an invalid resource, which fails later, when Puppet evaluates it. */
  static Optional<Resource> tryRead(JsonNode json) {
    try {
      return Optional.of(read(json));
    } catch (AgentException failure) {
      return Optional.empty();
    }
  }

  private static Declared declared(Request request) {
    Map<String, JsonNode> policy = new HashMap<>(request.policy());
    Declared declared =
        new Declared(
            Requests.parse("ensure", request.ensure(), Ensure::parse).orElse(Ensure.LATEST),
            request.localTags(),
            requireNonNullElse(request.containers(), List.of()),
            requireNonNullElse(request.services(), List.of()),
            List.of().equals(request.containers()),
            List.of().equals(request.services()),
            take(policy, "platform", Platform::parse).orElse(null),
            take(policy, "min_age", Durations::parse).orElse(null),
            take(policy, "splay", Durations::parse).orElse(null),
            take(policy, "window", Window::parse).orElse(null),
            take(policy, "health_timeout", Durations::parsePositive).orElse(null),
            take(policy, "rollback", Requests::parseBoolean).orElse(null),
            take(policy, "unit_prefix", Function.identity()).orElse(null),
            Requests.parse("soak", request.soak(), Durations::parse).orElse(null),
            requireNonNullElse(request.staged(), false),
            take(policy, "between_runs", Requests::parseBoolean).orElse(false),
            request.username() != null,
            requireNonNullElse(request.discovered(), false),
            related(request),
            null);
    if (!policy.isEmpty()) {
      throw Requests.unknownField(policy.keySet().iterator().next());
    }
    return declared;
  }

  private static <T> Optional<T> take(
      Map<String, JsonNode> policy, String field, Function<String, T> parser) {
    JsonNode value = policy.remove(field);
    if (value != null && value.isContainerNode()) {
      throw Requests.invalid(field + ": must be a single value");
    }
    return Requests.parse(field, value == null ? null : value.asText(null), parser);
  }

  private static Declared.@Nullable Related related(Request request) {
    Declared.Related related =
        new Declared.Related(
            request.dockerRuns().stream().map(Text::printable).toList(),
            request.dockerComposes().stream().map(Text::printable).toList());
    return related.equals(Declared.Related.NOTHING) ? null : related;
  }
}
