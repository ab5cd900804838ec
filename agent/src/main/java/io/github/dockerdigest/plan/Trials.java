package io.github.dockerdigest.plan;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Digest;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Each {@link Trial} of one image on a canary host, oldest first. A staged rollout gives content to
 * the other hosts once its trial has lasted for the {@code soak} time. The list changes only if the
 * content or its health changes.
 *
 * @param seenAt the time of the last observation
 * @param upSince {@link Observation#upSince} of that observation
 */
public record Trials(List<Trial> trials, Instant seenAt, @Nullable Instant upSince) {
  public static final Trials NONE = new Trials(List.of(), Instant.EPOCH, null);

  private static final int MAX_DIGESTS = 4;
  private static final int MAX_PASSED = 4;
  private static final int MAX_UNFINISHED = 2;

  /**
   * One observation of the image's workloads.
   *
   * @param content the fingerprint of the image's content
   * @param local the digest that the host has
   * @param offered the tag's digest in the registry, if that has the same content
   * @param upSince the latest start of a workload; null unless all are healthy on this content
   * @param onProbation whether the content may still be rolled back, so that no trial of it begins
   * @param probationStart when the last update's probation began; null if it had none
   */
  public record Observation(
      Digest content,
      Digest local,
      @Nullable Digest offered,
      @Nullable Instant upSince,
      Instant time,
      boolean onProbation,
      @Nullable Instant probationStart) {}

  /**
   * Until a trial has lasted for {@code soak}, an unhealthy or restarted workload makes the trial
   * start over.
   */
  public Trials after(Observation observation, Duration soak) {
    boolean healthy = observation.upSince() != null;
    List<Trial> next = new ArrayList<>();
    for (Trial trial : trials) {
      boolean same = trial.content().equals(observation.content());
      if (trial.until() != null) {
        next.add(trial);
      } else if (same && (trial.lasted(soak, seenAt) || isUninterrupted(observation))) {
        next.add(open(observation, trial.digests(), trial.since(), healthy));
      } else {
        boolean stillHealthy = trial.healthy() && !same;
        next.add(close(trial, stillHealthy));
      }
    }
    if (healthy
        && !observation.onProbation()
        && isFollowing(observation)
        && next.stream().allMatch(trial -> trial.until() != null)) {
      next.removeIf(trial -> trial.content().equals(observation.content()));
      next.add(
          open(observation, List.of(), startOf(observation).truncatedTo(ChronoUnit.SECONDS), true));
    }
    // A tag that moves often must not evict the trial of the content that the rest of the fleet
    // runs.
    keepNewest(next, true, MAX_PASSED, soak);
    keepNewest(next, false, MAX_UNFINISHED, soak);
    return new Trials(List.copyOf(next), observation.time(), observation.upSince());
  }

  /**
   * A new canary that is behind must not start a trial: its old content would look like the newest.
   */
  private boolean isFollowing(Observation observation) {
    return observation.offered() != null
        || !trials.isEmpty()
        || (upSince != null
            && observation.upSince() != null
            && observation.upSince().isAfter(upSince));
  }

  /**
   * A probation counts towards the trial if the workloads have been healthy ever since it began.
   */
  private Instant startOf(Observation observation) {
    Instant start = observation.probationStart();
    boolean counts =
        start != null
            && isUninterrupted(observation)
            && !requireNonNull(observation.upSince()).isAfter(start)
            && trials.stream().noneMatch(trial -> trial.content().equals(observation.content()));
    return counts ? requireNonNull(start) : observation.time();
  }

  private boolean isUninterrupted(Observation observation) {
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
    while (digests.size() > MAX_DIGESTS) {
      digests.remove(digests.get(0).equals(observation.local()) ? 1 : 0);
    }
    return new Trial(observation.content(), List.copyOf(digests), since, null, healthy);
  }

  private Trial close(Trial trial, boolean healthy) {
    return new Trial(trial.content(), trial.digests(), trial.since(), seenAt, healthy);
  }

  private void keepNewest(List<Trial> all, boolean passed, int limit, Duration soak) {
    List<Trial> ended =
        all.stream()
            .filter(trial -> trial.until() != null && trial.lasted(soak, seenAt) == passed)
            .toList();
    all.removeAll(ended.subList(0, Math.max(0, ended.size() - limit)));
  }

  /** The workloads have moved to another tag. The time that they ran this one still counts. */
  public Trials ended() {
    return new Trials(
        trials.stream()
            .map(trial -> trial.until() != null ? trial : close(trial, trial.healthy()))
            .toList(),
        seenAt,
        null);
  }
}
