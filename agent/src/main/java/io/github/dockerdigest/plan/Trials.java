package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Digest;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a canary has run of one image, oldest first. The trials change only when the image or its
 * health does.
 *
 * @param seenAt the time of the last observation
 * @param upSince as at that observation
 */
public record Trials(List<Trial> trials, Instant seenAt, @Nullable Instant upSince) {
  public static final Trials NONE = new Trials(List.of(), Instant.EPOCH, null);

  private static final int MOST_DIGESTS = 4;
  private static final int MOST_PASSED = 4;
  private static final int MOST_CUT_SHORT = 2;

  /**
   * One observation at the image.
   *
   * @param offered the tag's digest, where that has the same content
   * @param upSince the latest start of a workload; null unless all are healthy on this content
   */
  public record Observation(
      Digest content,
      Digest local,
      @Nullable Digest offered,
      @Nullable Instant upSince,
      Instant time) {}

  /** Until a trial has lasted for {@code soak}, ill health or a restart begins it anew. */
  public Trials after(Observation observation, Duration soak) {
    boolean healthy = observation.upSince() != null;
    List<Trial> next = new ArrayList<>();
    for (Trial trial : trials) {
      boolean same = trial.content().equals(observation.content());
      if (trial.until() != null) {
        next.add(trial);
      } else if (same && (trial.lasted(soak, seenAt) || isUnbroken(observation))) {
        next.add(open(observation, trial.digests(), trial.since(), healthy));
      } else {
        boolean well = trial.healthy() && !same;
        next.add(new Trial(trial.content(), trial.digests(), trial.since(), seenAt, well));
      }
    }
    if (healthy
        && isFollowing(observation)
        && next.stream().allMatch(trial -> trial.until() != null)) {
      next.removeIf(trial -> trial.content().equals(observation.content()));
      next.add(
          open(observation, List.of(), observation.time().truncatedTo(ChronoUnit.SECONDS), true));
    }
    // A tag that moves often must not push out what the rest of the fleet runs.
    keepNewest(next, true, MOST_PASSED, soak);
    keepNewest(next, false, MOST_CUT_SHORT, soak);
    return new Trials(List.copyOf(next), observation.time(), observation.upSince());
  }

  /** What a new canary is still behind on would pass for the newest content. */
  private boolean isFollowing(Observation observation) {
    return observation.offered() != null
        || !trials.isEmpty()
        || (upSince != null
            && observation.upSince() != null
            && observation.upSince().isAfter(upSince));
  }

  private boolean isUnbroken(Observation observation) {
    return observation.upSince() != null
        && upSince != null
        && !observation.upSince().isAfter(upSince);
  }

  private static Trial open(
      Observation observation, List<Digest> before, Instant since, boolean healthy) {
    List<Digest> digests = new ArrayList<>(before);
    if (!digests.contains(observation.local())) {
      digests.add(observation.local());
    }
    if (observation.offered() != null) {
      digests.remove(observation.offered());
      digests.add(observation.offered());
    }
    while (digests.size() > MOST_DIGESTS) {
      digests.remove(digests.get(0).equals(observation.local()) ? 1 : 0);
    }
    return new Trial(observation.content(), List.copyOf(digests), since, null, healthy);
  }

  private void keepNewest(List<Trial> all, boolean passed, int most, Duration soak) {
    List<Trial> ended =
        all.stream()
            .filter(trial -> trial.until() != null && trial.lasted(soak, seenAt) == passed)
            .toList();
    all.removeAll(ended.subList(0, Math.max(0, ended.size() - most)));
  }
}
