package io.github.dockerdigest.execute;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.engine.EngineRefusal;
import io.github.dockerdigest.execute.UpdateRunner.Result;
import io.github.dockerdigest.plan.JournalEntry;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.UpdaterContainer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands an update of the agent's own container to an {@link UpdaterContainer}, through the journal.
 * The updater resumes it like any interrupted update.
 */
public record SelfUpdate(State state, UpdaterContainer container) {
  private static final Logger LOG = LoggerFactory.getLogger(SelfUpdate.class);

  /** The updater holds this from before it asks for the update's locks. */
  private static final Set<String> READY = Set.of("self-update");

  private static final Duration START = Duration.ofSeconds(60);
  private static final Duration INTERVAL = Duration.ofMillis(50);

  /** Begins the update. The caller holds its locks. */
  Result begin(JournalEntry entry) {
    container.requirePossible(state.journal().fileOf(entry.update()));
    state.journal().begin(entry);
    try {
      return handOver(entry.update());
    } catch (EngineRefusal refusal) {
      state.journal().remove(entry.update());
      throw refusal;
    }
  }

  /** The caller holds the update's locks until this returns, so that it never looks interrupted. */
  Result handOver(Update update) {
    String name = container.start(update);
    if (!Deadline.after(START).await(INTERVAL, this::isReady)) {
      throw new AgentException(
          ErrorCode.UPDATE_INTERRUPTED,
          "the container that updates this agent did not start; see `docker logs " + name + "`");
    }
    LOG.info("container {} updates this agent's own container", name);
    return new Result(null, false, name);
  }

  /** Waits until the updater has the locks, which the caller has released. */
  void awaitTakeover(Update update) {
    if (!Deadline.after(START)
        .await(
            INTERVAL,
            () ->
                state.interruptedUpdates().stream()
                    .noneMatch(each -> each.references().equals(update.references())))) {
      LOG.warn("nothing has taken over the update of {}", update.name());
    }
  }

  /** The updater's whole job. If it returns false, the engine starts the updater again. */
  public boolean finish(UpdateRunner runner) {
    state
        .locks()
        .holding(
            READY,
            START,
            () -> {
              for (Update update : unfinished()) {
                runner
                    .resume(update)
                    .map(Result::error)
                    .ifPresent(error -> LOG.error("{}", error.getMessage()));
              }
              return true;
            });
    boolean ended = unfinished().isEmpty();
    if (ended) {
      container.removeItself();
    }
    return ended;
  }

  private List<Update> unfinished() {
    return state.journal().unfinished().stream().filter(container::isRunning).toList();
  }

  private boolean isReady() {
    try {
      return state.locks().holding(READY, Duration.ZERO, () -> false);
    } catch (AgentException held) {
      return held.code() == ErrorCode.LOCK_TIMEOUT;
    }
  }
}
