package io.github.dockerdigest.execute;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.engine.EngineRefusal;
import io.github.dockerdigest.execute.UpdateRunner.Result;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Deployment;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.JournalEntry;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.UpdaterContainer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands an update of the agent's own container over to a second container, the {@linkplain
 * UpdaterContainer updater}. The agent only writes the update's {@link JournalEntry}, and the
 * updater resumes it like any interrupted update.
 */
public record SelfUpdate(State state, UpdaterContainer container) {
  private static final Logger LOG = LoggerFactory.getLogger(SelfUpdate.class);

  /**
   * The updater takes this lock before it asks for the update's locks, to show that it is ready.
   */
  private static final Set<String> READY = Set.of("self-update");

  private static final Duration START = Duration.ofSeconds(60);
  private static final Duration INTERVAL = Duration.ofMillis(50);
  private static final Duration POLL = Duration.ofSeconds(1);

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

  /**
   * The caller holds the update's locks until this returns, so that the update never looks
   * interrupted.
   */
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

  /**
   * Runs in the updater. It waits out the new agent's probation, the time in which a failure is
   * rolled back, because an agent that keeps crashing cannot roll itself back. If this returns
   * false, the engine starts the updater again.
   */
  public boolean finish(UpdateRunner runner) {
    // During the probation, the new agent may hand over its rollback, or its next update.
    while (!unfinished().isEmpty() || !onProbation().isEmpty()) {
      if (unfinished().isEmpty()) {
        Deadline.after(POLL).sleep(POLL);
      } else if (!state.locks().holding(READY, START, () -> resumeAll(runner))) {
        return false;
      }
    }
    container.removeItself();
    return true;
  }

  /** The images of the updated agent that are still on probation, and can be rolled back. */
  public List<Reference> onProbation() {
    return state.images().all().stream()
        .filter(record -> isOnProbation(record.deployed().last()))
        .map(ImageRecord::image)
        .toList();
  }

  private boolean isOnProbation(Deployment last) {
    return !last.fallbacks().isEmpty()
        && last.workloads().stream()
            .anyMatch(each -> each.probationUntil() != null && container.updates(each.workload()));
  }

  /** Returns whether all of this updater's updates have ended. */
  private boolean resumeAll(UpdateRunner runner) {
    List<Update> updates = unfinished();
    for (Update update : updates) {
      runner
          .resume(update)
          .map(Result::error)
          .ifPresent(error -> LOG.error("{}", error.getMessage()));
    }
    return Collections.disjoint(updates, unfinished());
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
