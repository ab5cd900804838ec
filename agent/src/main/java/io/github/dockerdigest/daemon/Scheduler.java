package io.github.dockerdigest.daemon;

import io.github.dockerdigest.base.Deadline;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * Decides when the next check is due. A full check resolves all tags, once in each interval. An
 * engine check follows an engine event, and sends no request to a registry.
 */
final class Scheduler {
  private static final double JITTER = 0.1;
  private static final Duration EVENT_DELAY = Duration.ofMillis(200);

  /** On a host with constant events, engine checks use at most a tenth of the time. */
  private static final int IDLE_FACTOR = 9;

  private static final Duration MAX_IDLE = Duration.ofSeconds(5);

  private final Random random;
  private Deadline nextFullCheck = Deadline.after(Duration.ZERO);

  /** The end of the pause after the last check. No engine check starts before it. */
  private Deadline idle = Deadline.after(Duration.ZERO);

  private @Nullable Deadline engineCheck;

  Scheduler(Random random) {
    this.random = random;
  }

  boolean isFullCheckDue() {
    return nextFullCheck.passed();
  }

  boolean isEngineCheckDue() {
    return engineCheck != null && engineCheck.passed();
  }

  /**
   * Returns the time until the next full check. Jitter shortens it by up to a tenth, so that hosts
   * do not all send their requests at once.
   */
  Duration startFullCheck(Duration interval) {
    Duration next =
        interval.minusMillis((long) (interval.toMillis() * JITTER * random.nextDouble()));
    nextFullCheck = Deadline.after(next);
    return next;
  }

  void engineChanged() {
    if (engineCheck == null) {
      engineCheck = Deadline.after(Collections.max(List.of(EVENT_DELAY, idle.remaining())));
    }
  }

  /** Runs a check of either kind. Both inspect the engine, so no engine check remains due. */
  void runCheck(Runnable check) {
    engineCheck = null;
    long start = System.nanoTime();
    check.run();
    Duration pause = Duration.ofNanos(System.nanoTime() - start).multipliedBy(IDLE_FACTOR);
    idle = Deadline.after(Collections.min(List.of(pause, MAX_IDLE)));
  }

  Deadline nextCheck(Duration atMost) {
    Deadline next = nextFullCheck.orSooner(Deadline.after(atMost));
    return engineCheck == null ? next : next.orSooner(engineCheck);
  }
}
