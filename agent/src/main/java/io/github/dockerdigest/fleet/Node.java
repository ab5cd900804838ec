package io.github.dockerdigest.fleet;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A node and its fact {@code docker_image_digests}. All times are on PuppetDB's clock.
 *
 * @param errorKind empty unless the node's agent failed and could report no image
 * @param trackedTags tags that {@code track} has moved the node's workloads away from, which a
 *     staged rollout still needs to know about
 */
record Node(
    String certname,
    Instant reportedAt,
    String errorKind,
    Map<String, NodeImage> images,
    Map<String, NodeImage> trackedTags) {
  static Node read(String certname, Instant reportedAt, JsonNode fact, Duration clockSkew) {
    return new Node(
        certname,
        reportedAt,
        Json.text(fact.path("error_kind")),
        read(fact.path("images"), clockSkew),
        read(fact.path("tracked_tags"), clockSkew));
  }

  private static Map<String, NodeImage> read(JsonNode entries, Duration clockSkew) {
    Map<String, NodeImage> images = new HashMap<>();
    entries
        .properties()
        .forEach(entry -> images.put(entry.getKey(), NodeImage.read(entry.getValue(), clockSkew)));
    return images;
  }

  Stream<String> names() {
    return Stream.concat(images.keySet().stream(), trackedTags.keySet().stream());
  }

  NodeImage image(String name) {
    return images.getOrDefault(name, trackedTags.getOrDefault(name, NodeImage.NONE));
  }
}
