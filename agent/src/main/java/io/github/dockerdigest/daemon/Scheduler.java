package io.github.dockerdigest.daemon;

import io.github.dockerdigest.base.Deadline;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * When the next round is due: a cycle over all tags, or a glance at the engine after its events.
 */
final class Scheduler {
  private static final double JITTER = 0.1;
  private static final Duration EVENTS_SETTLE = Duration.ofMillis(200);

  /** On a host whose containers never rest, glances take a tenth of the time at most. */
  private static final int REST_PER_WORK = 9;

  private static final Duration LONGEST_REST = Duration.ofSeconds(5);

  private final Random random;
  private Deadline cycle = Deadline.after(Duration.ZERO);
  private Deadline rest = Deadline.after(Duration.ZERO);
  private @Nullable Deadline glance;

  Scheduler(Random random) {
    this.random = random;
  }

  boolean isCycleDue() {
    return cycle.passed();
  }

  boolean isGlanceDue() {
    return glance != null && glance.passed();
  }

  /**
   * Gives the time until the next one: up to a tenth less than the interval, so hosts drift apart.
   */
  Duration startCycle(Duration interval) {
    Duration next =
        interval.minusMillis((long) (interval.toMillis() * JITTER * random.nextDouble()));
    cycle = Deadline.after(next);
    return next;
  }

  void engineChanged() {
    if (glance == null) {
      glance = Deadline.after(Collections.max(List.of(EVENTS_SETTLE, rest.remaining())));
    }
  }

  /** Any round also looks at the engine. */
  void timed(Runnable round) {
    glance = null;
    long start = System.nanoTime();
    round.run();
    Duration earned = Duration.ofNanos(System.nanoTime() - start).multipliedBy(REST_PER_WORK);
    rest = Deadline.after(Collections.min(List.of(earned, LONGEST_REST)));
  }

  Deadline untilNextRound(Duration atMost) {
    Deadline next = cycle.orSooner(Deadline.after(atMost));
    return glance == null ? next : next.orSooner(glance);
  }
}
