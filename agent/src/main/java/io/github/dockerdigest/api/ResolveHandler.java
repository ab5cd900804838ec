package io.github.dockerdigest.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Version;
import io.github.dockerdigest.fleet.FleetCache;
import io.github.dockerdigest.fleet.RolloutPolicy;
import io.github.dockerdigest.fleet.Rollouts;
import io.github.dockerdigest.fleet.Tags;
import io.github.dockerdigest.image.Reference;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** The operations of a compiler. Nothing here has an engine, or a way to change the host. */
public final class ResolveHandler extends RpcServer {
  private static final int MOST_IMAGES = 1000;

  private final FleetCache resolver;

  public ResolveHandler(FleetCache resolver) {
    this.resolver = resolver;
  }

  @Override
  Supplier<Object> prepare(String operation, Fields request) {
    return switch (operation) {
      case "hello" -> greeting(request);
      case "resolve" -> resolve(bounded(request.list("images", Reference::parse)));
      case "stage" ->
          stage(
              request.required("certname", Function.identity()),
              request.node("fact"),
              bounded(Json.elements(request.node("images"))).stream()
                  .map(ResolveHandler::question)
                  .toList());
      default ->
          throw new AgentException(
              ErrorKind.CONFIG,
              "docker-digest %s only resolves on this socket, and refuses %s"
                  .formatted(Version.NUMBER, Text.quoted(operation)));
    };
  }

  private Supplier<Object> resolve(List<Reference> images) {
    return () ->
        Map.of(
            "images", resolver.tags().resolve(images).stream().map(ResolveHandler::reply).toList());
  }

  private static JsonNode reply(Tags.Resolved answer) {
    ObjectNode reply = Json.object();
    if (answer.digest() != null) {
      reply.put("digest", answer.digest().toString());
    }
    if (answer.failure() != null) {
      String image = answer.image().familiar();
      String outcome =
          answer.digest() == null
              ? "no digest of " + image + " is known"
              : "using the last known digest of " + image;
      reply.put("image", answer.image().toString());
      reply.put("warning", outcome + ": " + answer.failure().getMessage());
    }
    return reply;
  }

  private Supplier<Object> stage(String certname, JsonNode fact, List<Rollouts.Question> images) {
    return () -> resolver.rollouts().stage(certname, fact, images);
  }

  private static Rollouts.Question question(JsonNode json) {
    Fields fields = new Fields(json);
    Rollouts.Question question =
        new Rollouts.Question(
            fields.required("image", Function.identity()),
            new RolloutPolicy(
                fields.required("canaries", ResolveHandler::query),
                fields.value("quorum", ResolveHandler::quorum).orElse(RolloutPolicy.USUAL_QUORUM),
                fields.value("soak", Durations::parse).orElse(RolloutPolicy.USUAL_SOAK),
                fields
                    .value("stale_after", Durations::parsePositive)
                    .orElse(RolloutPolicy.USUAL_STALE_AFTER)));
    fields.requireNoOthers();
    return question;
  }

  private static String query(String text) {
    if (text.isBlank()) {
      throw new AgentException(
          ErrorKind.CONFIG, "it is empty; write a condition such as facts.role = 'canary'");
    }
    return text;
  }

  private static int quorum(String text) {
    if (!text.matches("[1-9][0-9]{0,2}")) {
      throw new AgentException(
          ErrorKind.CONFIG, Text.quoted(text) + " is not a number from 1 to 999");
    }
    return Integer.parseInt(text);
  }

  private static <T> List<T> bounded(List<T> images) {
    if (images.size() > MOST_IMAGES) {
      throw new AgentException(
          ErrorKind.CONFIG, "a request has " + MOST_IMAGES + " images at most; split it");
    }
    return images;
  }
}
