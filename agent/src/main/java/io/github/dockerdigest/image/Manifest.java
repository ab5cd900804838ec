package io.github.dockerdigest.image;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An index of platforms, or the manifest of one platform's image. */
public sealed interface Manifest {
  String mediaType();

  /**
   * A list of manifests, one for each platform and attestation. See
   * https://github.com/opencontainers/image-spec/blob/main/image-index.md
   */
  record Index(String mediaType, List<Descriptor> entries) implements Manifest {
    /** The entries that may contain an image for {@code host}, best first. */
    public List<Descriptor> candidatesFor(Platform host) {
      List<Platform> runnable = host.runnable();
      return entries.stream()
          .filter(Descriptor::isManifest)
          .filter(entry -> entry.platform() == null || runnable.contains(entry.platform()))
          .sorted(
              Comparator.comparingInt(
                  entry ->
                      entry.platform() == null
                          ? runnable.size()
                          : runnable.indexOf(entry.platform())))
          .toList();
    }

    /** The first image of each platform. */
    public Map<Platform, Digest> images() {
      Map<Platform, Digest> images = new LinkedHashMap<>();
      for (Descriptor entry : entries) {
        if (entry.platform() != null && !entry.isAttestation()) {
          images.putIfAbsent(entry.platform(), entry.digest());
        }
      }
      return images;
    }
  }

  /**
   * One platform's config and layers. See
   * https://github.com/opencontainers/image-spec/blob/main/manifest.md
   */
  record Image(String mediaType, Descriptor config, List<Descriptor> layers) implements Manifest {
    /** The blobs that the registry must have. */
    public List<Descriptor> blobs() {
      return Stream.concat(Stream.of(config), layers.stream().filter(layer -> !layer.isForeign()))
          .toList();
    }
  }

  static Manifest parse(byte[] bytes) {
    JsonNode document;
    try {
      document = Json.parse(bytes);
    } catch (IOException e) {
      throw malformed("it is not JSON");
    }
    if (document.path("schemaVersion").asInt() == 1) {
      throw new AgentException(
          ErrorCode.NOT_PULLABLE,
          "the manifest has schema 1, which Docker no longer pulls; push the image again");
    }
    String mediaType = Json.text(document.path("mediaType"));
    boolean index = document.path("manifests").isArray();
    if (index == document.path("config").isObject()) {
      throw malformed("it must have either a config or a list of manifests");
    }
    if (index) {
      return new Index(
          mediaType.isEmpty() ? MediaTypes.OCI_INDEX : mediaType,
          descriptors(document.path("manifests")));
    }
    return new Image(
        mediaType.isEmpty() ? MediaTypes.OCI_MANIFEST : mediaType,
        Descriptor.read(document.path("config")),
        descriptors(document.path("layers")));
  }

  static AgentException malformed(String why) {
    return new AgentException(
        ErrorCode.INVALID_MANIFEST,
        "the registry's response is not a manifest: "
            + why
            + "; check that the host is a registry, and push the image again");
  }

  private static List<Descriptor> descriptors(JsonNode array) {
    return Json.elements(array).stream().map(Descriptor::read).toList();
  }
}
