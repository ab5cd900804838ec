package io.github.dockerdigest.fleet;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/**
 * A node and its fact {@code docker_image_digests}. All times are on PuppetDB's clock.
 *
 * @param errorKind empty unless its agent failed to report any image
 */
record Node(String certname, Instant reportedAt, String errorKind, Map<String, NodeImage> images) {

  static Node read(String certname, Instant reportedAt, JsonNode fact, Duration lag) {
    Map<String, NodeImage> images = new HashMap<>();
    fact.path("images")
        .properties()
        .forEach(entry -> images.put(entry.getKey(), NodeImage.read(entry.getValue(), lag)));
    return new Node(certname, reportedAt, Json.text(fact.path("error_kind")), images);
  }

  NodeImage image(String name) {
    return images.getOrDefault(name, NodeImage.NONE);
  }
}
