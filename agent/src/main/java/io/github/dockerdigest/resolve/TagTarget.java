package io.github.dockerdigest.resolve;

import io.github.dockerdigest.image.Digest;
import org.jspecify.annotations.Nullable;

/**
 * The digest to use for a tag, after the registry's answer was checked against the tag's history.
 *
 * @param hold why the answer is not used, if the tag is flapping (alternating between digests)
 * @param awaited the registry's answer, if it is not used until it has been stable for long enough.
 *     {@code digest} may then be one that its publisher has reverted, so use it only if nothing is
 *     deployed yet.
 */
public record TagTarget(Digest digest, @Nullable String hold, @Nullable Digest awaited) {
  public TagTarget(Digest digest, @Nullable String hold) {
    this(digest, hold, null);
  }

  /**
   * Keeps the {@code deployed} digest until the registry's answer has been stable for long enough.
   */
  public TagTarget keeping(@Nullable Digest deployed) {
    return awaited == null || deployed == null
        ? this
        : new TagTarget(deployed, deployed.equals(awaited) ? null : hold, awaited);
  }
}
