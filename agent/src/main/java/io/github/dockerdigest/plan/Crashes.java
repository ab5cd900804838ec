package io.github.dockerdigest.plan;

import io.github.dockerdigest.inventory.Exit;
import io.github.dockerdigest.inventory.Replica;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * The crashes of one container, unit or swarm task (a {@link Replica}) since a given time.
 *
 * @param first the time of the first crash; estimated if the engine has dropped the event
 * @param period the mean time from one crash to the next
 * @param estimated whether only the count of restarts is known
 */
record Crashes(int count, Instant first, Duration period, boolean estimated) {
  private static final int MIN_REPEATED = 2;

  /** The engine waits a minute at most before a restart. */
  private static final Duration JUST_RESTARTED = Duration.ofMinutes(2);

  static Optional<Crashes> of(Replica replica, Instant since) {
    List<Exit> known = replica.exitsAfter(since);
    List<Instant> times =
        known.stream()
            .filter(exit -> exit.isCrash() || exit.cause() == Exit.Cause.KILLED)
            .map(Exit::time)
            .toList();
    // A restart whose exit is unknown counts as a crash, unless the known exits were all harmless.
    boolean mayHaveCrashed =
        known.isEmpty() ? replica.startedAt().isAfter(since) : !times.isEmpty();
    int unknown = mayHaveCrashed ? Math.max(0, replica.restarts() - known.size()) : 0;
    int count = times.size() + unknown;
    if (count == 0) {
      return Optional.empty();
    }
    Instant last = times.isEmpty() ? replica.startedAt() : times.get(times.size() - 1);
    if (unknown > 0 || count == 1) {
      Duration period = Duration.between(since, last).dividedBy(count);
      return Optional.of(new Crashes(count, since.plus(period), period, times.isEmpty()));
    }
    return Optional.of(
        new Crashes(
            count,
            times.get(0),
            Duration.between(times.get(0), last).dividedBy(count - 1L),
            false));
  }

  boolean areRepeated() {
    return count >= MIN_REPEATED;
  }

  /**
   * Whether this is a crash loop. If the times are only estimated, the replica must have just
   * restarted, as the crashes may have been one burst long ago.
   */
  boolean areLoop(Replica replica, Instant now, Duration settle) {
    return areRepeated()
        && mayContinue(replica, now, settle)
        && (!estimated || replica.uptime(now).compareTo(JUST_RESTARTED) < 0);
  }

  /** A replica has recovered once it has run for twice as long as between its crashes. */
  boolean mayContinue(Replica replica, Instant now, Duration settle) {
    return replica.state() != Replica.State.STOPPED
        && replica.uptime(now).compareTo(Collections.max(List.of(settle, period.multipliedBy(2))))
            <= 0;
  }
}
