package io.github.dockerdigest.plan;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.image.Digest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The period in which a canary ran one content. The fields are public, in the fact.
 *
 * @param content the fingerprint, which is equal on all hosts that run the same content
 * @param digests top-level digests that have this content here, the tag's latest last
 * @param since when it was first seen healthy
 * @param until when it was last seen; null while the canary runs it
 * @param healthy as last seen
 */
public record Trial(
    Digest content, List<Digest> digests, Instant since, @Nullable Instant until, boolean healthy) {

  /**
   * {@code lastSeen} ends a trial that is still open: time after the last observation does not
   * count.
   */
  public boolean lasted(Duration soak, Instant lastSeen) {
    return !since.plus(soak).isAfter(requireNonNullElse(until, lastSeen));
  }
}
