package io.github.dockerdigest.plan;

import io.github.dockerdigest.inventory.Exit;
import io.github.dockerdigest.inventory.Replica;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * A replica's crashes since some time.
 *
 * @param first estimated if the engine has dropped the event
 * @param period the mean time from one crash to the next
 */
record Crashes(int count, Instant first, Duration period) {
  private static final int LOOP = 2;

  static Optional<Crashes> of(Replica replica, Instant since) {
    List<Exit> known = replica.exitsAfter(since);
    List<Instant> times = known.stream().filter(Exit::isCrash).map(Exit::time).toList();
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
      return Optional.of(new Crashes(count, since.plus(period), period));
    }
    return Optional.of(
        new Crashes(
            count, times.get(0), Duration.between(times.get(0), last).dividedBy(count - 1L)));
  }

  boolean areRepeated() {
    return count >= LOOP;
  }

  /** A replica has recovered once it has run for twice as long as between its crashes. */
  boolean mayContinue(Replica replica, Instant now, Duration settle) {
    return replica.state() != Replica.State.STOPPED
        && replica.uptime(now).compareTo(Collections.max(List.of(settle, period.multipliedBy(2))))
            <= 0;
  }
}
