package io.github.dockerdigest.fleet;

import io.github.dockerdigest.image.Digest;
import java.util.HashMap;
import java.util.Map;

/**
 * For each image, how many nodes have each digest. Canaries, which get new images first, are left
 * out.
 */
record DigestCounts(Map<String, Map<Digest, Integer>> images) {
  static DigestCounts query(NodeQueries nodes) {
    DigestCounts digestCounts = new DigestCounts(new HashMap<>());
    nodes.forEach(node -> node.images().forEach(digestCounts::count));
    return digestCounts;
  }

  Map<Digest, Integer> of(String image) {
    return images.getOrDefault(image, Map.of());
  }

  private void count(String name, NodeImage image) {
    if (!image.canary()) {
      image
          .assigned()
          .ifPresent(
              digest ->
                  images
                      .computeIfAbsent(name, same -> new HashMap<>())
                      .merge(digest, 1, Integer::sum));
    }
  }
}
