package io.github.dockerdigest.execute;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.plan.JournalEntry;
import io.github.dockerdigest.plan.JournalEntry.Consequence;
import io.github.dockerdigest.plan.JournalEntry.Failure;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.plan.Update.ImageChange;
import io.github.dockerdigest.plan.UpdateOutcome;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.state.StateFailure;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Stores how an update ended, and then removes its {@link JournalEntry}, so that no later run
 * resumes it.
 */
record UpdateRecorder(State state, StepRunner runner) {
  void succeeded(JournalEntry entry, Instant passedAt) {
    Update update = entry.update();
    try {
      for (ImageChange change : update.images()) {
        UpdateOutcome outcome = new UpdateOutcome(entry, change, List.of(), passedAt);
        state.images().update(change.image(), outcome::applyTo);
        if (change.image().digest() == null) {
          runner.removeUnusedImages(change);
        }
        runner.trimKeptImages(change.image(), change.policy().get(PolicyKey.KEEP));
        state.ifPossible(() -> state.history().add(outcome.event(false)));
      }
      state.journal().remove(update);
      state.ifPossible(state.reserve()::fill);
    } catch (StateFailure error) {
      throw error.within("the update went through, and the next run will record it");
    }
  }

  /** {@code down} are the workloads that the update leaves failing. */
  void failed(JournalEntry entry, boolean rolledBack, List<String> down) {
    Update update = entry.update();
    Failure failure = requireNonNull(entry.failure());
    for (ImageChange change : update.images()) {
      UpdateOutcome outcome = new UpdateOutcome(entry, change, down, state.clock().instant());
      state.ifPossible(
          () -> {
            state.images().update(change.image(), outcome::applyTo);
            runner.trimKeptImages(change.image(), Math.max(1, change.policy().get(PolicyKey.KEEP)));
          });
      // An update that fails before it stops anything is retried in every run, so only its first
      // failure goes into the history.
      if (entry.hasStoppedAnything()
          || failure.consequence() != Consequence.NONE
          || !(entry.wasDeferred() || failedBefore(change))) {
        state.ifPossible(() -> state.history().add(outcome.event(rolledBack)));
      }
    }
    state.ifPossible(() -> state.journal().remove(update));
  }

  boolean failedBefore(ImageChange change) {
    Optional<Event> last =
        state.history().readable().stream()
            .filter(event -> event.image().equals(change.image()))
            .reduce((older, newer) -> newer);
    return UpdateOutcome.failedBefore(change, last);
  }
}
