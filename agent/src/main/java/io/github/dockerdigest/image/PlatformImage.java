package io.github.dockerdigest.image;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.List;

/**
 * The image for one platform under a top-level digest (the one that a tag points to).
 *
 * @param path the digests from the top-level manifest down to this image's manifest
 * @param platform as the index specifies it, which is the value to pass to the engine
 * @param defaults the run settings in the image's config, such as {@code Env} and {@code Cmd}
 */
public record PlatformImage(
    List<Digest> path,
    Manifest topManifest,
    Manifest.Image manifest,
    Platform platform,
    Content content,
    Instant created,
    JsonNode defaults) {

  public ImageVersion version() {
    return new ImageVersion(path.get(0), content);
  }

  public Digest manifestDigest() {
    return path.get(path.size() - 1);
  }
}
