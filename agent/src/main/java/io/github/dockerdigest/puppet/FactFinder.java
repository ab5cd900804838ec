package io.github.dockerdigest.puppet;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.reconcile.Fact;
import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.reconcile.RolloutFacts;
import io.github.dockerdigest.state.State;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/**
 * Computes the {@code docker_image_digests} fact within a time limit, even if the Docker engine or
 * a registry hangs. The time starts at construction.
 */
public final class FactFinder {
  private static final Duration TIME_TO_REPLY = Duration.ofMillis(750);

  private final Deadline reply;
  private final Deadline registries;

  public FactFinder(Duration allowed) {
    this.reply = Deadline.after(allowed);
    this.registries = Deadline.after(allowed.minus(TIME_TO_REPLY).truncatedTo(ChronoUnit.SECONDS));
  }

  /**
   * Checks every image, unless the resident agent already has the fact, in {@code known}. A JSON
   * null means that there is no fact.
   */
  public JsonNode find(Supplier<Reconciler> reconcilers, State state, Optional<JsonNode> known) {
    JsonNode fact;
    try {
      Reconciler reconciler = reconcilers.get();
      Instant start = reconciler.recorder().clock().instant();
      fact = known.<JsonNode>map(JsonNode::deepCopy).orElseGet(() -> checkAll(reconciler, state));
      if (!fact.path("images").isEmpty()) {
        // A staged rollout assumes that a canary node was healthy until PuppetDB received its
        // facts, so check its health now.
        inTime(() -> reconciler.recorder().canary().watch(state.images().all()));
        RolloutFacts.addTo(fact, state, start);
      }
    } catch (AgentException error) {
      LoggerFactory.getLogger(FactFinder.class).debug("no fact: {}", error.getMessage());
      fact = Fact.forFailure(error);
    }
    return fact.isNull() ? RolloutFacts.withoutEngine(state) : fact;
  }

  private JsonNode checkAll(Reconciler reconciler, State state) {
    TimedCheck check = new TimedCheck(reconciler, state, registries);
    inTime(check::run);
    return check.record();
  }

  /** Waits for the task until the reply is due, and then lets it finish in the background. */
  private void inTime(Runnable task) {
    Threads.join(
        CompletableFuture.runAsync(task, each -> Threads.daemon(each).start())
            .completeOnTimeout(null, reply.remaining().toMillis(), TimeUnit.MILLISECONDS));
  }
}
