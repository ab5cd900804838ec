package io.github.dockerdigest.image;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.List;

/**
 * The image that a top-level digest holds for one platform.
 *
 * @param path the manifests that lead to it, from the top-level one to its own
 * @param platform as the index names it, which is what an engine must be asked for
 * @param defaults the run settings in its config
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
