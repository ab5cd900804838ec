package io.github.dockerdigest.fleet;

import io.github.dockerdigest.image.Digest;
import java.util.HashMap;
import java.util.Map;

/** For each image, how many nodes have each digest. Canaries are left out. */
record Census(Map<String, Map<Digest, Integer>> images) {
  static Census take(Nodes nodes) {
    Census census = new Census(new HashMap<>());
    nodes.forEach(node -> node.images().forEach(census::count));
    return census;
  }

  Map<Digest, Integer> of(String image) {
    return images.getOrDefault(image, Map.of());
  }

  private void count(String name, NodeImage image) {
    if (!image.canary()) {
      image
          .given()
          .ifPresent(
              digest ->
                  images
                      .computeIfAbsent(name, same -> new HashMap<>())
                      .merge(digest, 1, Integer::sum));
    }
  }
}
