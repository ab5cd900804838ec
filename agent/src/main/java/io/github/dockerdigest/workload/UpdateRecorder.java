package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.state.Event;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.state.StateFailure;
import io.github.dockerdigest.state.Update;
import java.util.List;
import java.util.Optional;

/** Stores how an update ended, and closes its journal entry. */
final class UpdateRecorder {
  private final State state;
  private final ImageRetention keeper;

  UpdateRecorder(State state, ImageRetention keeper) {
    this.state = state;
    this.keeper = keeper;
  }

  void succeeded(Update update) {
    try {
      state.images().update(update.image(), record -> Outcomes.success(record, update));
      keeper.trim(update.image(), update.safeguards().keep());
      if (update.image().digest() == null) {
        keeper.removeUnused(update.image());
      }
      state.ifPossible(() -> state.history().add(update.event()));
      state.journal().close(update);
    } catch (StateFailure failure) {
      throw failure.within("the update went through, and the next run will record it");
    }
  }

  void quarantine(Update update, Update.Setback setback) {
    if (setback.kind() == ErrorKind.UNHEALTHY) {
      state.ifPossible(
          () ->
              state
                  .images()
                  .update(update.image(), record -> record.quarantining(update.deploys())));
    }
  }

  void failed(Update update, Update.Setback setback, List<StepFailure> casualties) {
    List<String> down =
        casualties.stream()
            .filter(each -> !(each.cause() instanceof Superseded))
            .map(StepFailure::workload)
            .toList();
    state.ifPossible(
        () -> {
          state.images().update(update.image(), record -> Outcomes.leavingDown(record, down));
          keeper.trim(update.image(), Math.max(1, update.safeguards().keep()));
        });
    boolean rolledBack = update.phase() == Update.Phase.REVERTING && casualties.isEmpty();
    Event event =
        update
            .event()
            .endingAs(
                rolledBack ? Event.Action.ROLLED_BACK : Event.Action.FAILED, setback.message());
    // What is not quarantined is tried in every run, and is news only the first time.
    if (setback.kind() == ErrorKind.UNHEALTHY
        || !Outcomes.failedBefore(update, lastEvent(update))) {
      state.ifPossible(() -> state.history().add(event));
    }
    state.ifPossible(() -> state.journal().close(update));
  }

  /** Empty also if the history cannot be read, which must not stop a rollback. */
  Optional<Event> lastEvent(Update update) {
    try {
      return state.history().events().stream()
          .filter(event -> event.image().equals(update.image()))
          .reduce((older, newer) -> newer);
    } catch (StateFailure unreadable) {
      return Optional.empty();
    }
  }
}
