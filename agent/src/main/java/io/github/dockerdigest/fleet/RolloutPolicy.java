package io.github.dockerdigest.fleet;

import java.time.Duration;

/**
 * The settings of a staged rollout, in which a few canary nodes get a new image before the others.
 *
 * @param canaries a PQL query, or a condition on the inventory, that selects those nodes
 * @param quorum how many canaries must have run a digest before the other nodes get it
 * @param soak how long each of them must have run it, healthy
 * @param staleAfter the age after which a canary's facts are ignored
 */
public record RolloutPolicy(String canaries, int quorum, Duration soak, Duration staleAfter) {
  public static final int DEFAULT_QUORUM = 1;
  public static final Duration DEFAULT_SOAK = Duration.ofHours(1);
  public static final Duration DEFAULT_STALE_AFTER = Duration.ofHours(2);
}
