package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Slows down for a registry that answers 429. Refused requests are sent again one at a time, until
 * their deadlines. A registry that lets nothing through is left alone, also by later runs.
 */
final class Throttle implements Layer {
  static final Duration LONGEST_BACKOFF = Duration.ofHours(6);
  private static final Duration DEFAULT_BACKOFF = Duration.ofMinutes(1);
  private static final Duration SHORTEST_GAP = Duration.ofMillis(200);
  private static final Duration LONGEST_GAP = Duration.ofSeconds(2);
  private static final int TOO_MANY_REQUESTS = 429;

  private final Layer next;
  private final String registry;
  private final BackoffStore backoffs;
  private final Clock clock;
  private final AtomicLong accepted = new AtomicLong();

  /** One request's 429 holds back new requests too. */
  private volatile Deadline pause = Deadline.after(Duration.ZERO);

  private Deadline lastRetry = Deadline.after(Duration.ZERO);
  private Duration gap = SHORTEST_GAP;

  Throttle(Layer next, String registry, BackoffStore backoffs, Clock clock) {
    this.next = next;
    this.registry = registry;
    this.backoffs = backoffs;
    this.clock = clock;
  }

  /** A time beyond the longest back-off was written before the clock was set back. */
  static void requireNoBackoff(String registry, BackoffStore backoffs, Clock clock) {
    Instant now = clock.instant();
    Optional<Instant> until =
        backoffs
            .until(registry)
            .filter(end -> end.isAfter(now) && !end.isAfter(now.plus(LONGEST_BACKOFF)));
    if (until.isPresent()) {
      throw Statuses.rateLimited(registry, until.get());
    }
  }

  @Override
  public Reply send(Query query) {
    Deadline deadline = query.deadline();
    awaitPause(deadline);
    Reply reply = next.send(query);
    long acceptedBefore = accepted.get();
    for (boolean retried = false; reply.status() == TOO_MANY_REQUESTS; retried = true) {
      Optional<Duration> asked = reply.retryAfter(clock);
      // Docker Hub's quota lasts for hours.
      boolean exhausted =
          asked.isEmpty()
              && Quota.read(reply.headers()).filter(Quota::isExhaustedForLong).isPresent();
      Optional<Duration> wait =
          exhausted ? Optional.empty() : schedule(asked.orElse(Duration.ZERO), retried, deadline);
      Optional<Reply> again = wait.flatMap(time -> retry(query, time));
      if (again.isEmpty()) {
        throw giveUp(asked, accepted.get() > acceptedBefore);
      }
      reply = again.get();
      if (reply.status() != TOO_MANY_REQUESTS) {
        resetGap();
      }
    }
    accepted.incrementAndGet();
    return reply;
  }

  private void awaitPause(Deadline deadline) {
    Duration wait = pause.remaining();
    if (!wait.isZero()) {
      if (wait.compareTo(deadline.remaining()) >= 0) {
        throw Statuses.rateLimited(registry, clock.instant().plus(wait));
      }
      deadline.sleep(wait);
    }
  }

  /** Reserves the next free time for a retry, and gives the wait. Empty if that is too late. */
  private synchronized Optional<Duration> schedule(
      Duration asked, boolean retried, Deadline deadline) {
    if (retried) {
      gap = Collections.min(List.of(gap.plus(gap.dividedBy(2)), LONGEST_GAP));
    }
    Duration wait =
        Collections.max(List.of(asked, lastRetry.remaining())).plus(Retries.jittered(gap));
    if (wait.compareTo(deadline.remaining()) >= 0) {
      return Optional.empty();
    }
    lastRetry = Deadline.after(wait);
    pause = Deadline.after(asked.plus(SHORTEST_GAP));
    return Optional.of(wait);
  }

  private synchronized void resetGap() {
    gap = SHORTEST_GAP;
  }

  /** Empty if the deadline came first, for which the waiting is to blame and not the network. */
  private Optional<Reply> retry(Query query, Duration wait) {
    query.deadline().sleep(wait);
    try {
      return Optional.of(next.send(query));
    } catch (AgentException failure) {
      if (failure.kind() == ErrorKind.TIMEOUT && query.deadline().passed()) {
        return Optional.empty();
      }
      throw failure;
    }
  }

  private AgentException giveUp(Optional<Duration> asked, boolean othersGotThrough) {
    if (othersGotThrough && asked.isEmpty()) {
      return new AgentException(
          ErrorKind.RATE_LIMITED,
          "%s allows too few requests (HTTP 429) to finish in time; raise --timeout, log in for a higher limit, or use a mirror"
              .formatted(registry));
    }
    Instant until = clock.instant().plus(asked.orElse(DEFAULT_BACKOFF));
    backoffs.remember(registry, until);
    return Statuses.rateLimited(registry, until);
  }
}
