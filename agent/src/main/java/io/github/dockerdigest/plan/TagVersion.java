package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.PlatformImage;
import java.time.Instant;

/**
 * A digest that a tag has pointed at.
 *
 * @param content the fingerprint of one platform's image, which survives a change of metadata
 * @param created the epoch if the image does not say, as in many reproducible builds
 */
public record TagVersion(Digest digest, Digest content, Instant created) {
  public static TagVersion of(PlatformImage image) {
    return new TagVersion(image.version().digest(), image.content().fingerprint(), image.created());
  }

  /** For an artifact, or an image that can no longer be read. */
  public static TagVersion opaque(Digest digest) {
    return new TagVersion(digest, digest, Instant.EPOCH);
  }

  public boolean createdBefore(TagVersion other) {
    return created.isAfter(Instant.EPOCH) && created.isBefore(other.created);
  }

  boolean sameContent(TagVersion other) {
    return digest.equals(other.digest) || content.equals(other.content);
  }
}
