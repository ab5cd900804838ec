package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import org.jspecify.annotations.Nullable;

/**
 * The tag that workloads had before they were moved to their current one, such as {@code app:1.0}
 * before {@code app:1.1}.
 *
 * @param id the image that its containers ran; null if only swarm services have moved
 * @param declared the tag that the user wrote, if {@code track} has made the move; otherwise null
 */
public record PreviousTag(Reference name, @Nullable Digest id, @Nullable Reference declared) {
  /**
   * After a move by {@code track}, no configuration names the new tag, so a rollback returns the
   * workloads to their old tag.
   */
  public boolean isTracked() {
    return declared != null;
  }
}
