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
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.puppet.Resource;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.PuppetSpec;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads a request's {@code resource} field: one {@code docker_image_digest} resource. See
 * docs/protocol.md.
 */
final class Resources {
  /**
   * The fields of a resource. {@link PuppetSpec} explains most of them.
   *
   * @param betweenRuns whether the resident agent may update the image between Puppet runs
   * @param policy all other fields, each of which must be a {@link PolicyKey}
   */
  private record Request(
      @JsonSetter(nulls = FAIL) Reference image,
      @Nullable String ensure,
      @JsonSetter(nulls = AS_EMPTY) List<Reference> localTags,
      @Nullable List<String> containers,
      @Nullable List<String> services,
      @JsonSetter(nulls = AS_EMPTY) List<String> dockerRuns,
      @JsonSetter(nulls = AS_EMPTY) List<String> dockerComposes,
      @JsonSetter(nulls = AS_EMPTY) Map<String, List<String>> composeFiles,
      @Nullable String username,
      @Nullable String password,
      @Nullable String onError,
      @Nullable String soak,
      @Nullable Boolean staged,
      @Nullable Reference promoted,
      @Nullable Boolean discovered,
      @Nullable Boolean noop,
      @Nullable Boolean betweenRuns,
      @JsonAnySetter Map<String, JsonNode> policy) {}

  private Resources() {}

  static Resource read(@Nullable JsonNode json) {
    Request request = Requests.bind(json, Request.class);
    return new Resource(
        request.image(),
        attributes(request),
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

  private static PuppetSpec attributes(Request request) {
    return new PuppetSpec(
        Requests.parse("ensure", request.ensure(), Ensure::parse).orElse(Ensure.LATEST),
        request.localTags(),
        request.containers(),
        request.services(),
        policy(request),
        Requests.parse("soak", request.soak(), Durations::parse).orElse(null),
        requireNonNullElse(request.staged(), false),
        promoted(request),
        request.username() != null,
        requireNonNullElse(request.discovered(), false),
        new PuppetSpec.Related(
            request.dockerRuns().stream().map(Text::printable).toList(),
            request.dockerComposes().stream().map(Text::printable).toList(),
            request.composeFiles()),
        null);
  }

  private static UpdatePolicy policy(Request request) {
    UpdatePolicy policy = UpdatePolicy.EMPTY;
    if (request.betweenRuns() != null) {
      policy = policy.with(PolicyKey.ACTION, request.betweenRuns() ? "restart" : "report");
    }
    for (Map.Entry<String, JsonNode> field : request.policy().entrySet()) {
      String name = field.getKey();
      PolicyKey<?> key = PolicyKey.named(name).orElseThrow(() -> Requests.unknownField(name));
      JsonNode value = field.getValue();
      if (value.isContainerNode() && !key.takesMap()) {
        throw Requests.invalid(name + ": must be a single value");
      }
      UpdatePolicy before = policy;
      policy =
          Requests.parse(
                  name,
                  value.isContainerNode() ? value.toString() : value.asText(null),
                  text -> before.with(key, text))
              .orElse(before);
    }
    return policy;
  }

  private static @Nullable Reference promoted(Request request) {
    Reference promoted = request.promoted();
    if (promoted != null
        && (promoted.tag() == null
            || promoted.digest() == null
            || !promoted.repository().equals(request.image().repository())
            || promoted.tag().equals(request.image().tag()))) {
      throw Requests.invalid(
          "promoted: must be another tag of the image, with its digest; write name:tag@digest");
    }
    return promoted;
  }
}
