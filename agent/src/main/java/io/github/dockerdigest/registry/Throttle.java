package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorKind;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Slows down for a registry that returns 429. Rejected requests are retried one at a time until
 * their deadlines. If the registry accepts none, a back-off is stored, which later runs respect
 * too.
 */
final class Throttle implements Interceptor {
  static final Duration MAX_BACKOFF = Duration.ofHours(6);
  private static final Duration DEFAULT_BACKOFF = Duration.ofMinutes(1);
  private static final Duration MIN_GAP = Duration.ofMillis(200);
  private static final Duration MAX_GAP = Duration.ofSeconds(2);
  private static final int TOO_MANY_REQUESTS = 429;

  private final Interceptor next;
  private final String registry;
  private final BackoffStore backoffs;
  private final Clock clock;
  private final AtomicLong accepted = new AtomicLong();

  /** A 429 for one request also delays new requests. */
  private volatile Deadline pause = Deadline.after(Duration.ZERO);

  private Deadline lastRetry = Deadline.after(Duration.ZERO);
  private Duration gap = MIN_GAP;

  Throttle(Interceptor next, String registry, BackoffStore backoffs, Clock clock) {
    this.next = next;
    this.registry = registry;
    this.backoffs = backoffs;
    this.clock = clock;
  }

  /**
   * Ignores a stored time beyond the longest back-off, as it was written before the clock was set
   * back.
   */
  static void requireNoBackoff(String registry, BackoffStore backoffs, Clock clock) {
    Instant now = clock.instant();
    Optional<Instant> until =
        backoffs
            .until(registry)
            .filter(end -> end.isAfter(now) && !end.isAfter(now.plus(MAX_BACKOFF)));
    if (until.isPresent()) {
      throw StatusErrors.rateLimited(registry, until.get());
    }
  }

  @Override
  public Response send(RegistryRequest request) {
    Deadline deadline = request.deadline();
    awaitPause(deadline);
    Response response = next.send(request);
    long acceptedBefore = accepted.get();
    for (boolean retried = false; response.status() == TOO_MANY_REQUESTS; retried = true) {
      Optional<Duration> retryAfter = response.retryAfter(clock);
      // Docker Hub's quota lasts for hours.
      boolean exhausted =
          retryAfter.isEmpty()
              && Quota.read(response.headers()).filter(Quota::isExhaustedForLong).isPresent();
      Optional<Duration> wait =
          exhausted
              ? Optional.empty()
              : schedule(retryAfter.orElse(Duration.ZERO), retried, deadline);
      Optional<Response> again = wait.flatMap(time -> retry(request, time));
      if (again.isEmpty()) {
        throw giveUp(retryAfter, accepted.get() > acceptedBefore);
      }
      response = again.get();
      if (response.status() != TOO_MANY_REQUESTS) {
        resetGap();
      }
    }
    accepted.incrementAndGet();
    return response;
  }

  private void awaitPause(Deadline deadline) {
    Duration wait = pause.remaining();
    if (!wait.isZero()) {
      if (wait.compareTo(deadline.remaining()) >= 0) {
        throw StatusErrors.rateLimited(registry, clock.instant().plus(wait));
      }
      deadline.sleep(wait);
    }
  }

  /**
   * Reserves the next free time for a retry, and returns the delay. Empty if that is after the
   * deadline.
   */
  private synchronized Optional<Duration> schedule(
      Duration retryAfter, boolean retried, Deadline deadline) {
    if (retried) {
      gap = Collections.min(List.of(gap.plus(gap.dividedBy(2)), MAX_GAP));
    }
    Duration wait =
        Collections.max(List.of(retryAfter, lastRetry.remaining())).plus(Retries.jittered(gap));
    if (wait.compareTo(deadline.remaining()) >= 0) {
      return Optional.empty();
    }
    lastRetry = Deadline.after(wait);
    pause = Deadline.after(retryAfter.plus(MIN_GAP));
    return Optional.of(wait);
  }

  private synchronized void resetGap() {
    gap = MIN_GAP;
  }

  /** Empty if the deadline passed, which is reported as rate limiting instead of as a timeout. */
  private Optional<Response> retry(RegistryRequest request, Duration wait) {
    request.deadline().sleep(wait);
    try {
      return Optional.of(next.send(request));
    } catch (AgentException failure) {
      if (failure.kind() == ErrorKind.TIMEOUT && request.deadline().passed()) {
        return Optional.empty();
      }
      throw failure;
    }
  }

  private AgentException giveUp(Optional<Duration> retryAfter, boolean othersSucceeded) {
    if (othersSucceeded && retryAfter.isEmpty()) {
      return new AgentException(
          ErrorCode.RATE_LIMITED,
          "%s allows too few requests (HTTP 429) to finish in time; raise --timeout, log in for a higher limit, or use a mirror"
              .formatted(registry));
    }
    Instant until = clock.instant().plus(retryAfter.orElse(DEFAULT_BACKOFF));
    backoffs.remember(registry, until);
    return StatusErrors.rateLimited(registry, until);
  }
}
