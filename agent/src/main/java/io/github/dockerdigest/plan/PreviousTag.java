package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import org.jspecify.annotations.Nullable;

/**
 * The tag that an image's workloads had before they were moved to it.
 *
 * @param id the image that its containers ran; null if only swarm services have moved
 * @param declared set if {@code track} has moved them: the tag that the user wrote
 */
public record PreviousTag(Reference name, @Nullable Digest id, @Nullable Reference declared) {
  /** Nothing names the new tag then, so a rollback gives the workloads their old tag back. */
  public boolean isTracked() {
    return declared != null;
  }
}
