package io.github.dockerdigest.registry;

import java.time.Clock;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import okhttp3.RequestBody;

/** Tries again after a lost connection or a server error. */
record Retries(Layer next, Clock clock) implements Layer {
  static final Set<Integer> PASSING = Set.of(408, 500, 502, 503, 504);
  private static final int ATTEMPTS = 3;
  private static final Duration FIRST_DELAY = Duration.ofMillis(250);

  @Override
  public Reply send(Query query) {
    for (int attempt = 1; ; attempt++) {
      Duration delay = jittered(FIRST_DELAY.multipliedBy(1L << (attempt - 1)));
      try {
        Reply reply = next.send(query);
        if (!PASSING.contains(reply.status())) {
          return reply;
        }
        delay = delay.plus(reply.retryAfter(clock).orElse(Duration.ZERO));
        if (!mayRetry(query, attempt, delay)) {
          return reply;
        }
      } catch (NetworkFaults.Passing fault) {
        if (!mayRetry(query, attempt, delay)) {
          throw fault;
        }
      }
      query.deadline().sleep(delay);
    }
  }

  /** Adds up to a half, so that the hosts of a fleet do not come back together. */
  static Duration jittered(Duration delay) {
    return delay.plusMillis(ThreadLocalRandom.current().nextLong(delay.toMillis() / 2));
  }

  /** Half of the time is kept for the try itself. */
  private static boolean mayRetry(Query query, int attempt, Duration delay) {
    RequestBody body = query.request().body();
    return attempt < ATTEMPTS
        && (body == null || !body.isOneShot())
        && delay.compareTo(query.deadline().remaining().dividedBy(2)) < 0;
  }
}
