package io.github.dockerdigest.sync;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.base.Threads;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Answers Facter in time, whatever hangs. The time counts from when this is made. */
public final class FactFinder {
  private static final Duration TIME_TO_REPLY = Duration.ofMillis(750);

  private final Deadline reply;
  private final Deadline registries;

  public FactFinder(Duration allowed) {
    this.reply = Deadline.after(allowed);
    this.registries = Deadline.after(allowed.minus(TIME_TO_REPLY).truncatedTo(ChronoUnit.SECONDS));
  }

  /** Checks every image, unless the fact is {@code known}. Null means that the host has none. */
  public @Nullable JsonNode find(Host host, Optional<JsonNode> known) {
    JsonNode fact =
        known
            .map(value -> RolloutFacts.addedNow(host, value))
            .orElseGet(() -> sweep(host.with(host.remote().until(registries))));
    return fact.isNull() ? RolloutFacts.withoutEngine(host) : fact;
  }

  private JsonNode sweep(Host host) {
    CompletableFuture<JsonNode> fact =
        CompletableFuture.supplyAsync(
            () -> RolloutFacts.addedNow(host, Fact.of(new Sync(host).check(List.of()))),
            task -> Threads.daemon(task).start());
    try {
      return Threads.join(
          fact.completeOnTimeout(
              Fact.degraded(ErrorKind.TIMEOUT),
              reply.remaining().toMillis(),
              TimeUnit.MILLISECONDS));
    } catch (Failure failure) {
      LoggerFactory.getLogger(FactFinder.class).debug("no fact: {}", failure.getMessage());
      return Fact.after(failure);
    }
  }
}
