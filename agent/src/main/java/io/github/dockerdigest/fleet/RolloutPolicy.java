package io.github.dockerdigest.fleet;

import java.time.Duration;

/**
 * The settings of a staged rollout.
 *
 * @param canaries a PQL query, or a condition on the inventory
 * @param staleAfter the age after which a canary's facts are ignored
 */
public record RolloutPolicy(String canaries, int quorum, Duration soak, Duration staleAfter) {
  public static final int USUAL_QUORUM = 1;
  public static final Duration USUAL_SOAK = Duration.ofHours(1);
  public static final Duration USUAL_STALE_AFTER = Duration.ofHours(2);
}
