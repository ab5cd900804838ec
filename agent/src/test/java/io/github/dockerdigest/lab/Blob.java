package io.github.dockerdigest.lab;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Digest;

/** Bytes in a registry: a manifest, a config or a layer. */
public record Blob(String mediaType, byte[] bytes) {
  public String digest() {
    return Digest.of(bytes).toString();
  }

  ObjectNode descriptor() {
    return Json.object()
        .put("mediaType", mediaType)
        .put("digest", digest())
        .put("size", bytes.length);
  }
}
