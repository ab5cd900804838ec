package io.github.dockerdigest.registry;

import static io.github.dockerdigest.registry.ScriptedRegistry.manifest;
import static io.github.dockerdigest.registry.ScriptedRegistry.status;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.lab.Unchecked;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RateLimitTest extends RegistryFixture {
  @ParameterizedTest
  @ValueSource(ints = {429, 503})
  void twoRefusalsAreRetried(int status) {
    AtomicInteger refusals = new AtomicInteger(2);
    registry.on("HEAD .*", request -> refusals.getAndDecrement() > 0 ? status(status) : null);

    assertResolves(app());

    assertThat(backoffs).isEmpty();
  }

  @Test
  void aShortRetryAfterIsWaitedOut() {
    AtomicReference<Deadline> closed = new AtomicReference<>();
    registry.on(
        "HEAD .*",
        request -> {
          closed.compareAndSet(null, Deadline.after(Duration.ofSeconds(1)));
          return closed.get().passed() ? null : status(429).addHeader("Retry-After", 1);
        });

    assertResolves(app());

    assertThat(registry.count("HEAD .*")).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"600 | 10m | 1", "Thu, 01 Jan 2026 00:20:00 GMT | 20m | 1", "999999999999 | 6h | 1"})
  void aLongRetryAfterIsRespectedByTheNextRunToo(String retryAfter, String backoff, int requests) {
    registry.on("HEAD .*", request -> status(429).addHeader("Retry-After", retryAfter));
    Instant until = now.plus(Durations.parse(backoff));

    assertFails(app(), ErrorKind.RATE_LIMITED).contains(until.toString());
    restart();
    assertFails(app(), ErrorKind.RATE_LIMITED).contains(until.toString());
    assertThat(registry.count("HEAD .*")).isEqualTo(requests);

    registry.on("HEAD .*", ScriptedRegistry::manifest);
    now = until;
    assertResolves(app());
  }

  @Test
  void rejectingEveryRequestUntilTheDeadlineCausesAOneMinuteBackoff() {
    assertResolves(app());
    registry.on("HEAD .*", request -> status(429).addHeader("Retry-After", "soon"));
    timeout = Duration.ofSeconds(2);

    assertFails(app(), ErrorKind.RATE_LIMITED);

    assertThat(backoffs).containsOnlyKeys(registry.host()).containsValue(now.plusSeconds(60));
  }

  @Test
  void thereIsNoBackoffIfOtherRequestsSucceed() {
    assertResolves(app());
    registry.on(
        "HEAD .*/busy",
        request -> {
          if (registry.count("HEAD .*/busy") == 2) {
            assertResolves(app());
          }
          return status(429);
        });
    timeout = Duration.ofSeconds(3);

    assertFails(app() + ":busy", ErrorKind.RATE_LIMITED).contains("raise --timeout");

    assertThat(backoffs).isEmpty();
  }

  @Test
  void anExhaustedQuotaIsNotWaitedFor() {
    registry.on(
        "HEAD .*",
        request ->
            status(429)
                .addHeader("ratelimit-limit", "100;w=21600")
                .addHeader("ratelimit-remaining", "0;w=21600"));

    assertFails(app(), ErrorKind.RATE_LIMITED);

    assertThat(registry.count("HEAD .*")).isEqualTo(1);
  }

  @Test
  void aRegistryThatStaysDownIsUnreachable() {
    registry.on("HEAD .*", request -> status(502));

    assertFails(app(), ErrorKind.UNREACHABLE).contains("HTTP 502");
    assertThat(registry.count("HEAD .*")).isEqualTo(3);
  }

  @Test
  void atMost32RequestsRunConcurrentlyAndConnectionsAreReused() {
    CountDownLatch full = new CountDownLatch(32);
    assertResolves(app());
    registry.requests().clear();
    registry.on(
        "HEAD .*",
        request -> {
          full.countDown();
          Unchecked.get(() -> full.await(10, TimeUnit.SECONDS));
          return manifest(request).headersDelay(20, TimeUnit.MILLISECONDS);
        });

    Threads.map(IntStream.range(0, 96).boxed().toList(), 96, tag -> head(app() + ":" + tag));

    assertThat(registry.requests().stream().map(request -> request.getConnectionIndex()).distinct())
        .hasSize(32);
  }
}
