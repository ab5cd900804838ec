package io.github.dockerdigest.daemon;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.reconcile.Recovery;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.state.StateFailure;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Resumes the updates that a dead process left in the journal (the record of unfinished updates). A
 * container may be down meanwhile, so this has its own thread, does not wait for the checks of the
 * registries, and runs whatever the {@code action} setting is.
 */
final class RecoveryLoop implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(RecoveryLoop.class);
  private static final Duration POLL = Duration.ofSeconds(1);
  private static final Duration FIRST_RETRY = Duration.ofSeconds(5);
  private static final Duration LONGEST_RETRY = Duration.ofMinutes(5);

  /** The error of an interrupted update, and when to try it next. */
  private record Pending(ErrorInfo error, Duration delay, Deadline retry) {
    static Pending of(AgentException error, Duration delay) {
      return new Pending(ErrorInfo.of(error), delay, Deadline.after(delay));
    }
  }

  private final Supplier<State> states;
  private final Supplier<Reconciler> reconcilers;
  private final Map<Update, Pending> pending = new HashMap<>();

  RecoveryLoop(Supplier<State> states, Supplier<Reconciler> reconcilers) {
    this.states = states;
    this.reconcilers = reconcilers;
  }

  /** The errors of the interrupted updates, by image. The agent is degraded while there are any. */
  Map<String, ErrorInfo> errors() {
    Map<String, ErrorInfo> errors = new TreeMap<>();
    refresh()
        .forEach(
            (update, state) ->
                update.references().forEach(image -> errors.put(image.toString(), state.error())));
    return errors;
  }

  @Override
  public void run() {
    while (!Thread.currentThread().isInterrupted()) {
      try {
        resumeDue(refresh());
      } catch (AgentException noEngine) {
        // The agent's status already reports this error.
      } catch (RuntimeException bug) {
        LOG.error(AgentException.unexpected(bug).getMessage(), bug);
      }
      Deadline.after(POLL).sleep(POLL);
    }
  }

  private void resumeDue(Map<Update, Pending> all) {
    List<Update> due =
        all.keySet().stream()
            .filter(update -> requireNonNull(all.get(update)).retry().passed())
            .toList();
    if (due.isEmpty()) {
      return;
    }
    Reconciler reconciler = reconcilers.get();
    reconciler.observer().engine().requireAnswer();
    due.forEach(update -> LOG.info("resuming the interrupted update of {}", update.name()));
    reconciler
        .recovery()
        .resume(due)
        .forEach(
            (update, outcome) -> {
              AgentException error = outcome.error();
              if (error != null) {
                LOG.warn("{}", error.getMessage());
                retryLater(update, error, requireNonNull(all.get(update)).delay());
              }
            });
  }

  private synchronized void retryLater(Update update, AgentException error, Duration lastDelay) {
    Duration doubled = Collections.max(List.of(FIRST_RETRY, lastDelay.multipliedBy(2)));
    pending.put(update, Pending.of(error, Collections.min(List.of(doubled, LONGEST_RETRY))));
  }

  /** An update stays pending while another thread or process is resuming it. */
  private synchronized Map<Update, Pending> refresh() {
    State state = states.get();
    try {
      state
          .interruptedUpdates()
          .forEach(
              update ->
                  pending.putIfAbsent(update, Pending.of(Recovery.errorOf(update), Duration.ZERO)));
      pending.keySet().retainAll(state.journal().unfinished());
    } catch (StateFailure unreadable) {
      // Each check of the images reports this error.
    }
    return Map.copyOf(pending);
  }
}
