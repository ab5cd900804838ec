package io.github.dockerdigest.plan;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How the updates of an image relate to other images.
 *
 * @param groupUpdate when the last update began, if it updated other images too. Images with the
 *     same time are rolled back together
 * @param previousTag the tag that the workloads had before this one; null if they have not moved
 */
public record Relations(@Nullable Instant groupUpdate, @Nullable PreviousTag previousTag) {
  public static final Relations NONE = new Relations(null, null);
}
