package io.github.dockerdigest.image;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import org.jspecify.annotations.Nullable;

/**
 * A reference to a manifest or a blob. See
 * https://github.com/opencontainers/image-spec/blob/main/descriptor.md
 */
public record Descriptor(String mediaType, Digest digest, long size, @Nullable Platform platform) {
  static Descriptor read(JsonNode node) {
    return new Descriptor(
        Json.text(node.path("mediaType")),
        Digest.tryParse(Json.text(node.path("digest")))
            .orElseThrow(() -> Manifest.malformed("one of its entries has no valid digest")),
        node.path("size").asLong(),
        node.path("platform").isObject() ? Platform.read(node.path("platform")) : null);
  }

  public boolean isManifest() {
    return MediaTypes.MANIFESTS.contains(mediaType);
  }

  boolean isIndex() {
    return mediaType.equals(MediaTypes.OCI_INDEX) || mediaType.equals(MediaTypes.DOCKER_LIST);
  }

  boolean isImageConfig() {
    return mediaType.endsWith(".oci.image.config.v1+json")
        || mediaType.endsWith(".docker.container.image.v1+json");
  }

  public boolean isAttestation() {
    return platform != null && platform.os().equals("unknown");
  }

  /** A foreign layer is fetched from its own URL, and need not be in the registry. */
  public boolean isForeign() {
    return mediaType.contains("foreign") || mediaType.contains("nondistributable");
  }
}
