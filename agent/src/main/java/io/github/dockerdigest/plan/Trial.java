package io.github.dockerdigest.plan;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.image.Digest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The period in which a canary host ran one image content. The fields are part of a public Puppet
 * fact.
 *
 * @param content the fingerprint, which is equal on all hosts that run the same content
 * @param digests the manifest or index digests that have this content on this host; the tag's
 *     latest digest is last
 * @param since when it was first seen healthy
 * @param until when it was last seen; null while the canary runs it
 * @param healthy as last seen
 */
public record Trial(
    Digest content, List<Digest> digests, Instant since, @Nullable Instant until, boolean healthy) {

  /**
   * Whether the canary ran the content for the {@code soak} time. A trial that is still open counts
   * only until {@code lastSeen}, the last observation.
   */
  public boolean lasted(Duration soak, Instant lastSeen) {
    return !since.plus(soak).isAfter(requireNonNullElse(until, lastSeen));
  }
}
