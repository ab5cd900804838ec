package io.github.dockerdigest.resolve;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.PlatformImage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The digest that a {@link Follower} of a tag should have.
 *
 * @param images the digest's images for the requested platforms. Empty if the follower keeps the
 *     image that it has.
 * @param hold why the tag's latest digest is not used, if the tag is flapping (alternating between
 *     digests)
 * @param waiting whether the hold lasts until the latest digest has been stable for long enough
 */
public record Resolved(
    Digest digest, List<PlatformImage> images, @Nullable String hold, boolean waiting) {
  /** Whether the follower has this digest already, or stays as it is while the tag is flapping. */
  public boolean unchanged() {
    return images.isEmpty();
  }

  /** The digest with its content on all requested platforms. Not for an unchanged result. */
  public ImageVersion version() {
    return new ImageVersion(
        digest, Content.across(images.stream().map(PlatformImage::content).toList()));
  }
}
