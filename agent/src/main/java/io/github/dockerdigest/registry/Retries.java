package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.Deadline;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import okhttp3.RequestBody;

/** Tries again after a passing fault, and leaves a registry alone when it asks for that. */
final class Retries implements Layer {
  private static final int ATTEMPTS = 3;
  private static final Duration FIRST_DELAY = Duration.ofMillis(250);
  private static final Duration DEFAULT_BACKOFF = Duration.ofMinutes(1);
  private static final Duration LONGEST_BACKOFF = Duration.ofHours(6);
  static final Set<Integer> PASSING = Set.of(408, 429, 500, 502, 503, 504);
  private static final int TOO_MANY_REQUESTS = 429;

  private final Layer next;
  private final String registry;
  private final BackoffStore backoffs;
  private final Clock clock;

  /** One request's 429 holds back the others too. */
  private volatile Deadline pause = Deadline.after(Duration.ZERO);

  Retries(Layer next, String registry, BackoffStore backoffs, Clock clock) {
    this.next = next;
    this.registry = registry;
    this.backoffs = backoffs;
    this.clock = clock;
  }

  @Override
  public Reply send(Query query) {
    Deadline deadline = query.deadline();
    for (int attempt = 1; ; attempt++) {
      awaitTurn(deadline);
      Duration delay = jittered(FIRST_DELAY.multipliedBy(1L << (attempt - 1)));
      try {
        Reply reply = next.send(query);
        if (!PASSING.contains(reply.status())) {
          return reply;
        }
        Optional<Duration> asked = retryAfter(reply);
        delay = delay.plus(asked.orElse(Duration.ZERO));
        if (!mayRetry(query, attempt, delay)) {
          return lastWord(reply, asked);
        }
        if (reply.status() == TOO_MANY_REQUESTS) {
          pause = Deadline.after(delay);
        }
      } catch (NetworkFaults.Passing fault) {
        if (!mayRetry(query, attempt, delay)) {
          throw fault;
        }
      }
      deadline.sleep(delay);
    }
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

  private void awaitTurn(Deadline deadline) {
    Duration wait = pause.remaining();
    if (!wait.isZero()) {
      if (wait.compareTo(deadline.remaining()) >= 0) {
        throw Statuses.rateLimited(registry, clock.instant().plus(wait));
      }
      deadline.sleep(wait);
    }
  }

  private Reply lastWord(Reply reply, Optional<Duration> asked) {
    if (reply.status() != TOO_MANY_REQUESTS) {
      return reply;
    }
    Instant until =
        clock.instant().plus(asked.filter(time -> !time.isZero()).orElse(DEFAULT_BACKOFF));
    backoffs.remember(registry, until);
    throw Statuses.rateLimited(registry, until);
  }

  /** Half of the time is kept for the try itself. */
  private static boolean mayRetry(Query query, int attempt, Duration delay) {
    RequestBody body = query.request().body();
    return attempt < ATTEMPTS
        && (body == null || !body.isOneShot())
        && delay.compareTo(query.deadline().remaining().dividedBy(2)) < 0;
  }

  private static Duration jittered(Duration delay) {
    return delay.plusMillis(ThreadLocalRandom.current().nextLong(delay.toMillis() / 2));
  }

  private Optional<Duration> retryAfter(Reply reply) {
    String value = reply.header("Retry-After");
    Optional<Duration> asked =
        value.matches("[0-9]{1,18}")
            ? Optional.of(Duration.ofSeconds(Long.parseLong(value)))
            : Optional.ofNullable(reply.headers().getInstant("Retry-After"))
                .map(date -> Duration.between(clock.instant(), date));
    return asked
        .filter(time -> !time.isNegative())
        .map(time -> Collections.min(List.of(time, LONGEST_BACKOFF)));
  }
}
