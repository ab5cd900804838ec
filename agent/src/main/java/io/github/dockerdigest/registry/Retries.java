package io.github.dockerdigest.registry;

import io.github.dockerdigest.base.AgentException;
import java.time.Clock;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import okhttp3.RequestBody;

/** Retries after a lost connection or a server error. */
record Retries(Interceptor next, Clock clock) implements Interceptor {
  static final Set<Integer> TRANSIENT_STATUSES = Set.of(408, 500, 502, 503, 504);
  private static final int ATTEMPTS = 3;
  private static final Duration FIRST_DELAY = Duration.ofMillis(250);

  @Override
  public Response send(RegistryRequest request) {
    for (int attempt = 1; ; attempt++) {
      Duration delay = jittered(FIRST_DELAY.multipliedBy(1L << (attempt - 1)));
      try {
        Response response = next.send(request);
        if (!TRANSIENT_STATUSES.contains(response.status())) {
          return response;
        }
        delay = delay.plus(response.retryAfter(clock).orElse(Duration.ZERO));
        if (!mayRetry(request, attempt, delay)) {
          return response;
        }
      } catch (AgentException error) {
        if (!isTransient(error) || !mayRetry(request, attempt, delay)) {
          throw error;
        }
      }
      request.deadline().sleep(delay);
    }
  }

  static boolean isTransient(AgentException error) {
    return switch (error.code()) {
      case CONNECTION_LOST, DOWNLOAD_INTERRUPTED, RESPONSE_TRUNCATED -> true;
      default -> false;
    };
  }

  /** Adds up to 50%, so that the hosts of a fleet do not all retry at once. */
  static Duration jittered(Duration delay) {
    return delay.plusMillis(ThreadLocalRandom.current().nextLong(delay.toMillis() / 2));
  }

  /** Half of the remaining time is reserved for the attempt itself. */
  private static boolean mayRetry(RegistryRequest request, int attempt, Duration delay) {
    RequestBody body = request.http().body();
    return attempt < ATTEMPTS
        && (body == null || !body.isOneShot())
        && delay.compareTo(request.deadline().remaining().dividedBy(2)) < 0;
  }
}
