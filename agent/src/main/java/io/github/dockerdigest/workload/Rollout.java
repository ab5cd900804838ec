package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineLost;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.state.Event;
import io.github.dockerdigest.state.Move;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.state.StateFailure;
import io.github.dockerdigest.state.Update;
import io.github.dockerdigest.state.Update.Phase;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * Carries an update through its phases. A new update and one that a dead run left in the journal
 * take the same path. The caller holds the host lock.
 */
public final class Rollout {
  private static final int ENGINE_RESTARTS = 3;

  private final Engine engine;
  private final State state;
  private final Owners owners;
  private final Keeper keeper;

  public Rollout(Engine engine, State state, Owners owners, Keeper keeper) {
    this.engine = engine;
    this.state = state;
    this.owners = owners;
    this.keeper = keeper;
  }

  /** Throws where the update failed, once all that can be put back has been. */
  public void run(Update planned) {
    Run run = new Run(state.journal().begin(planned));
    for (int restarts = 0; ; restarts++) {
      try {
        if (restarts > 0) {
          run.revivePassed();
        }
        run.toTheEnd();
        return;
      } catch (EngineLost lost) {
        if (restarts == ENGINE_RESTARTS
            || !engine.returnsBy(Deadline.after(planned.safeguards().healthTimeout()))) {
          throw lost.within("the update is unfinished, and the next run will take it up");
        }
      }
    }
  }

  private final class Run {
    private Update update;
    private final Gate gate;
    private List<String> logLines = List.of();
    private int timeouts;

    Run(Update update) {
      this.update = update;
      this.gate = new Gate(engine.containers(), update.safeguards());
    }

    /** An engine that restarts also stops those that had passed the gate. */
    void revivePassed() {
      if (update.phase() == Phase.FINISHING && update.setback() == null) {
        update.moves().forEach(move -> owners.of(move).advance(move, gate));
      }
    }

    void toTheEnd() {
      if (update.phase() == Phase.PREPARING) {
        goForward(Owner::prepare, Phase.ADVANCING, Phase.REVERTING);
      }
      if (update.phase() == Phase.ADVANCING) {
        Phase onFailure = update.safeguards().rollback() ? Phase.REVERTING : Phase.FINISHING;
        goForward((owner, move) -> owner.advance(move, gate), Phase.FINISHING, onFailure);
      }
      Update.Setback setback = update.setback();
      if (setback == null) {
        finish();
        try {
          succeed();
        } catch (StateFailure failure) {
          throw failure.within("the update went through, and the next run will record it");
        }
      } else {
        quarantine(setback);
        List<Casualty> down = update.phase() == Phase.REVERTING ? revert() : stay(setback);
        throw fail(setback, down);
      }
    }

    private void goForward(BiConsumer<Owner, Move> step, Phase onSuccess, Phase onFailure) {
      String workload = "";
      try {
        moveTags();
        for (Move move : update.moves()) {
          workload = move.name();
          step.accept(owners.of(move), move);
        }
        enter(onSuccess);
      } catch (Failure failure) {
        if (failure instanceof EngineLost && !isSecondTimeout(failure)) {
          throw failure;
        }
        // An engine that is shutting down stops containers, which is no fault of the image.
        engine.requireAnswer();
        logLines = failure instanceof Unhealthy unhealthy ? unhealthy.logLines() : List.of();
        ErrorKind kind = Outcomes.blame(update, workload, failure.kind(), lastEvent());
        update = update.after(new Update.Setback(kind, failure.getMessage(), workload), onFailure);
        state.ifPossible(() -> state.journal().save(update));
      }
    }

    /** To repeat a call that always takes too long would keep the workload down. */
    private boolean isSecondTimeout(Failure failure) {
      return failure.kind() == ErrorKind.TIMEOUT && ++timeouts > 1;
    }

    /** Once the workloads have passed, a fault of the disk is no reason to restart them again. */
    private void enter(Phase next) {
      if (next == Phase.FINISHING) {
        update = update.in(next);
        state.ifPossible(() -> state.journal().save(update));
      } else {
        update = state.journal().save(update.in(next));
      }
    }

    private void moveTags() {
      for (Update.Retag tag : update.tags()) {
        if (tag.name().equals(update.image())
            && tag.back() != null
            && !tag.back().equals(tag.to())) {
          keeper.keep(update.image(), tag.back());
        }
        engine.images().tag(tag.to(), tag.name());
      }
    }

    private void finish() {
      update.moves().forEach(move -> owners.of(move).finish(move));
    }

    private void succeed() {
      state.images().update(update.image(), record -> Outcomes.success(record, update));
      keeper.trim(update.image(), update.safeguards().keep());
      if (update.image().digest() == null) {
        keeper.removeUnused(update.image());
      }
      close(update.event());
    }

    private void quarantine(Update.Setback setback) {
      if (setback.kind() == ErrorKind.UNHEALTHY) {
        state.ifPossible(
            () ->
                state
                    .images()
                    .update(update.image(), record -> record.quarantining(update.deploys())));
      }
    }

    /** Every workload gets its turn, whatever becomes of the others. */
    private List<Casualty> revert() {
      for (Update.Retag tag : update.tags()) {
        // A tag that stays may have been borrowed by an owner, in a run that was killed.
        Digest wanted = tag.back() == null && !update.moves().isEmpty() ? tag.to() : tag.back();
        if (wanted != null && engine.images().find(wanted).isPresent()) {
          engine.images().tag(wanted, tag.name());
        }
      }
      List<Casualty> down = new ArrayList<>();
      for (Move move : update.moves()) {
        try {
          owners.of(move).revert(move, gate);
        } catch (EngineLost lost) {
          throw lost;
        } catch (Failure failure) {
          engine.requireAnswer();
          down.add(new Casualty(move.name(), failure));
        }
      }
      return down;
    }

    private List<Casualty> stay(Update.Setback setback) {
      finish();
      return List.of(
          new Casualty(setback.workload(), new Failure(setback.kind(), setback.message())));
    }

    private Failure fail(Update.Setback setback, List<Casualty> down) {
      String message = Outcomes.failure(update, setback, down);
      boolean reverted = update.phase() == Phase.REVERTING;
      if (reverted && down.stream().anyMatch(each -> each.cause().kind() != ErrorKind.UNHEALTHY)) {
        message +=
            "; each run tries that again, until you remove " + state.journal().filesOf(update);
      } else {
        List<String> names = down.stream().map(Casualty::workload).toList();
        state.ifPossible(
            () -> {
              state.images().update(update.image(), record -> Outcomes.leavingDown(record, names));
              keeper.trim(update.image(), Math.max(1, update.safeguards().keep()));
            });
        Event.Action action = reverted ? Event.Action.ROLLED_BACK : Event.Action.FAILED;
        state.ifPossible(() -> close(update.event().endingAs(action, setback.message())));
      }
      return setback.kind() == ErrorKind.UNHEALTHY
          ? new Unhealthy(message, logLines)
          : new Failure(setback.kind(), message);
    }

    private void close(Event event) {
      Update.Setback setback = update.setback();
      // What is not quarantined is tried in every run, and is news only the first time.
      if (setback == null
          || setback.kind() == ErrorKind.UNHEALTHY
          || !Outcomes.failedBefore(update, lastEvent())) {
        state.ifPossible(() -> state.history().add(event));
      }
      state.journal().close(update);
    }

    /** Empty also where the history cannot be read, which must not stop a rollback. */
    private Optional<Event> lastEvent() {
      try {
        return state.history().events().stream()
            .filter(event -> event.image().equals(update.image()))
            .reduce((older, newer) -> newer);
      } catch (StateFailure unreadable) {
        return Optional.empty();
      }
    }
  }
}
