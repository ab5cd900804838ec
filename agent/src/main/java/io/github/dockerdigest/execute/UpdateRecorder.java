package io.github.dockerdigest.execute;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.plan.JournalEntry.Failure;
import io.github.dockerdigest.plan.Outcomes;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.plan.Update.ImageChange;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.state.StateFailure;
import java.util.List;
import java.util.Optional;

/** Stores how an update ended, and then removes its journal entry. */
record UpdateRecorder(State state, StepRunner runner) {

  void succeeded(Update update) {
    try {
      for (ImageChange change : update.images()) {
        state
            .images()
            .update(
                change.image(),
                record -> Outcomes.afterSuccess(record, change, update.workloads()));
        runner.trimKeptImages(change.image(), update.policy().get(PolicyKey.KEEP));
        if (change.image().digest() == null) {
          runner.removeUnusedImages(change.image());
        }
        state.ifPossible(() -> state.history().add(change.event()));
      }
      state.journal().remove(update);
    } catch (StateFailure error) {
      throw error.within("the update went through, and the next run will record it");
    }
  }

  /** This comes before the rollback, which can take long, or fail. */
  void quarantine(Update update, Failure failure) {
    if (failure.quarantine()) {
      for (ImageChange change : update.imagesOf(failure.workload())) {
        state.ifPossible(
            () ->
                state
                    .images()
                    .update(change.image(), record -> record.withQuarantined(change.deploys())));
      }
    }
  }

  /** {@code down} are the workloads that the update leaves stopped. */
  void failed(Update update, Failure failure, boolean rolledBack, List<String> down) {
    for (ImageChange change : update.images()) {
      List<String> downOfImage =
          down.stream().filter(name -> update.imagesOf(name).contains(change)).toList();
      state.ifPossible(
          () -> {
            state
                .images()
                .update(change.image(), record -> Outcomes.withLeftDown(record, downOfImage));
            runner.trimKeptImages(change.image(), Math.max(1, update.policy().get(PolicyKey.KEEP)));
          });
      // Content that is not quarantined is tried in every run, and is recorded only the first time.
      if (failure.code().kind() == ErrorKind.UNHEALTHY || !failedBefore(change)) {
        Event event =
            change
                .event()
                .endingAs(
                    rolledBack ? Event.Action.ROLLED_BACK : Event.Action.FAILED, failure.message());
        state.ifPossible(() -> state.history().add(event));
      }
    }
    state.ifPossible(() -> state.journal().remove(update));
  }

  boolean failedBefore(ImageChange change) {
    Optional<Event> last =
        state.history().readable().stream()
            .filter(event -> event.image().equals(change.image()))
            .reduce((older, newer) -> newer);
    return Outcomes.failedBefore(change, last);
  }
}
