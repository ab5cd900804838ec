package io.github.dockerdigest.lab;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Digest;

/** Bytes in a registry: a manifest, a config or a layer. */
public record Blob(String mediaType, byte[] bytes, String digest) {
  public Blob(String mediaType, byte[] bytes) {
    this(mediaType, bytes, Digest.of(bytes).toString());
  }

  Blob as(String otherType) {
    return new Blob(otherType, bytes, digest);
  }

  ObjectNode descriptor() {
    return Json.object()
        .put("mediaType", mediaType)
        .put("digest", digest())
        .put("size", bytes.length);
  }
}
