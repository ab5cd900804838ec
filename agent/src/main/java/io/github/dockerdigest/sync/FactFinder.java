package io.github.dockerdigest.sync;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.state.ImageRecord;
import java.time.Duration;
import java.time.Instant;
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
        known.map(value -> RolloutFacts.addedNow(host, value)).orElseGet(() -> sweep(host));
    return fact.isNull() ? RolloutFacts.withoutEngine(host) : fact;
  }

  private JsonNode sweep(Host host) {
    FactSweep sweep = new FactSweep(host, registries);
    Instant start = host.now();
    try {
      inTime(sweep::run);
    } catch (AgentException failure) {
      LoggerFactory.getLogger(FactFinder.class).debug("no fact: {}", failure.getMessage());
      return Fact.after(failure);
    }
    List<ImageRecord> records = host.state().images().all();
    inTime(() -> Canary.watch(host, records));
    JsonNode fact =
        sweep.progress().map(done -> Fact.record(host, done)).orElseGet(() -> Fact.lastKnown(host));
    RolloutFacts.addTo(host, fact, records, start);
    return fact;
  }

  /** Waits for the task until the reply is due, and then leaves it to end by itself. */
  private void inTime(Runnable task) {
    Threads.join(
        CompletableFuture.runAsync(task, each -> Threads.daemon(each).start())
            .completeOnTimeout(null, reply.remaining().toMillis(), TimeUnit.MILLISECONDS));
  }
}
