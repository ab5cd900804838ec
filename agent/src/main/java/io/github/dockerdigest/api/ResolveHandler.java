package io.github.dockerdigest.api;

import static com.fasterxml.jackson.annotation.Nulls.AS_EMPTY;
import static com.fasterxml.jackson.annotation.Nulls.FAIL;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Version;
import io.github.dockerdigest.fleet.FleetCache;
import io.github.dockerdigest.fleet.RolloutPolicy;
import io.github.dockerdigest.fleet.Rollouts;
import io.github.dockerdigest.fleet.TagCache;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.Track;
import io.github.dockerdigest.spec.VersionRange;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Handles the requests that Puppet Server sends while it compiles a catalog: {@code resolve} for a
 * tag's digest, {@code newest} for the highest tag in a version range, and {@code stage} for what a
 * node gets in a staged rollout. It has no access to a Docker engine, and changes no container. See
 * docs/protocol.md and docs/fleet.md.
 */
public final class ResolveHandler extends RpcServer {
  private static final int IMAGE_LIMIT = 1000;

  private record Hello(@JsonSetter(nulls = FAIL) String protocol) {}

  private record Resolve(@JsonSetter(nulls = AS_EMPTY) List<Reference> images) {}

  private record Newest(
      @JsonSetter(nulls = FAIL) Reference image,
      @JsonSetter(nulls = FAIL) String track,
      @Nullable String includeTags,
      @Nullable String excludeTags,
      @JsonSetter(nulls = AS_EMPTY) List<String> nodeImages) {}

  private record Stage(
      @JsonSetter(nulls = FAIL) String certname,
      @Nullable JsonNode fact,
      @JsonSetter(nulls = AS_EMPTY) List<StagedImage> images) {}

  private record StagedImage(
      @JsonSetter(nulls = FAIL) String image,
      @JsonSetter(nulls = FAIL) String canaries,
      @Nullable String quorum,
      @Nullable String soak,
      @Nullable String staleAfter) {}

  private final FleetCache fleet;

  public ResolveHandler(FleetCache fleet) {
    this.fleet = fleet;
  }

  @Override
  Object handle(String operation, JsonNode request) {
    return switch (operation) {
      case "hello" -> greeting(Requests.bind(request, Hello.class).protocol());
      case "resolve" -> resolve(Requests.bind(request, Resolve.class));
      case "newest" -> newest(Requests.bind(request, Newest.class));
      case "stage" -> stage(Requests.bind(request, Stage.class));
      default ->
          throw new AgentException(
              ErrorCode.UNSUPPORTED_REQUEST,
              "docker-digest %s only resolves on this socket, and refuses %s"
                  .formatted(Version.NUMBER, Text.quoted(operation)));
    };
  }

  private Object resolve(Resolve request) {
    return Map.of(
        "images",
        fleet.tags().resolve(limited(request.images())).stream()
            .map(ResolveHandler::reply)
            .toList());
  }

  private static JsonNode reply(TagCache.Resolved resolved) {
    ObjectNode reply = Json.object();
    if (resolved.digest() != null) {
      reply.put("digest", resolved.digest().toString());
    }
    if (resolved.failure() != null) {
      String image = resolved.image().familiar();
      String outcome =
          resolved.digest() == null
              ? "no digest of " + image + " is known"
              : "using the last known digest of " + image;
      reply.put("image", resolved.image().toString());
      reply.put("warning", outcome + ": " + resolved.failure().getMessage());
    }
    return reply;
  }

  private Object newest(Newest request) {
    Track track =
        Requests.parse("track", request.track(), PolicyKey.TRACK.parser())
            .filter(level -> level != Track.NONE)
            .orElseThrow(() -> Requests.invalid("track: it is none; use patch, minor or major"));
    VersionRange range =
        new VersionRange(
            track,
            requireNonNullElse(request.includeTags(), ""),
            requireNonNullElse(request.excludeTags(), ""));
    List<Reference> onNode =
        request.nodeImages().stream()
            .flatMap(key -> Reference.tryParse(key.replaceFirst("@.*", "")).stream())
            .toList();
    return fleet.newest().newest(request.image(), range, onNode);
  }

  private Object stage(Stage request) {
    return fleet
        .rollouts()
        .stage(
            request.certname(),
            requireNonNullElse(request.fact(), Json.object()),
            limited(request.images()).stream().map(ResolveHandler::stageRequest).toList());
  }

  private static Rollouts.StageRequest stageRequest(StagedImage staged) {
    if (staged.canaries().isBlank()) {
      throw Requests.invalid(
          "canaries: it is empty; write a condition such as facts.role = 'canary'");
    }
    return new Rollouts.StageRequest(
        staged.image(),
        new RolloutPolicy(
            staged.canaries(),
            Requests.parse("quorum", staged.quorum(), ResolveHandler::quorum)
                .orElse(RolloutPolicy.DEFAULT_QUORUM),
            Requests.parse("soak", staged.soak(), Durations::parse)
                .orElse(RolloutPolicy.DEFAULT_SOAK),
            Requests.parse("stale_after", staged.staleAfter(), Durations::parsePositive)
                .orElse(RolloutPolicy.DEFAULT_STALE_AFTER)));
  }

  private static int quorum(String text) {
    if (!text.matches("[1-9][0-9]{0,2}")) {
      throw Requests.invalid(Text.quoted(text) + " is not a number from 1 to 999");
    }
    return Integer.parseInt(text);
  }

  private static <T> List<T> limited(List<T> images) {
    if (images.size() > IMAGE_LIMIT) {
      throw Requests.invalid("a request can have at most " + IMAGE_LIMIT + " images; split it");
    }
    return images;
  }
}
