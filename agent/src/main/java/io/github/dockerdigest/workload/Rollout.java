package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.state.Journal;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.state.Update;
import io.github.dockerdigest.state.Update.Phase;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Carries an update through its phases. A new update and one that a dead run left in the journal
 * take the same path. The caller holds the host lock.
 */
public final class Rollout {
  private static final int ENGINE_RESTARTS = 3;
  private static final int ATTEMPTS = 5;
  private static final Duration PAUSE = Duration.ofMillis(200);

  private final Engine engine;
  private final State state;
  private final WorkloadDrivers owners;
  private final UpdateImages images;
  private final UpdateRecorder recorder;

  public Rollout(
      Engine engine,
      State state,
      WorkloadDrivers owners,
      UpdateImages images,
      ImageRetention keeper) {
    this.engine = engine;
    this.state = state;
    this.owners = owners;
    this.images = images;

    this.recorder = new UpdateRecorder(state, keeper);
  }

  /** Throws if the update failed, once all that can be put back has been. */
  public void run(Update planned) {
    Journal journal = state.journal();
    // An update that is in the journal needs no write, so a full disk does not keep it from ending.
    Run run =
        new Run(
            journal
                .of(planned.image())
                .filter(planned::equals)
                .orElseGet(() -> journal.begin(images.withSources(planned))));
    for (int restarts = 0; ; restarts++) {
      try {
        run.toTheEnd();
        return;
      } catch (EngineUnavailableException lost) {
        if (restarts == ENGINE_RESTARTS
            || !engine.returnsBy(Deadline.after(planned.safeguards().healthTimeout()))) {
          throw lost.within("the update is unfinished, and the next run will resume it");
        }
      }
    }
  }

  private final class Run {
    private Update update;
    private final HealthCheck gate;
    private final Postconditions postconditions;
    private String workload = "";
    private List<String> logLines = List.of();
    private int timeouts;

    Run(Update update) {
      this.update = update;
      this.gate = new HealthCheck(engine.containers(), update.safeguards());
      this.postconditions = owners.postconditions(update);
    }

    void toTheEnd() {
      if (update.phase() == Phase.FINISHING
          && update.setback() == null
          && update.moves().stream().anyMatch(postconditions::isDown)) {
        // A reboot also stops the workloads that had passed the gate.
        update = update.in(Phase.ADVANCING);
      }
      if (update.phase() == Phase.PREPARING) {
        goForward(this::prepare, Phase.ADVANCING, Phase.REVERTING);
      }
      if (update.phase() == Phase.ADVANCING) {
        goForward(
            this::advance,
            Phase.FINISHING,
            update.safeguards().rollback() ? Phase.REVERTING : Phase.FINISHING);
      }
      Update.Setback setback = update.setback();
      if (setback == null) {
        finish();
        recorder.succeeded(update);
        return;
      }
      recorder.quarantine(update, setback);
      throw fail(setback, update.phase() == Phase.REVERTING ? revert() : stay(setback));
    }

    private void prepare() {
      PauseContainers pauseContainers = new PauseContainers(engine.containers());
      for (Workload move : update.moves()) {
        workload = move.name();
        if (move.running()) {
          owners.containersOf(move).forEach(container -> pauseContainers.start(move, container));
        }
        despitePrunes(images::advance, () -> owners.of(move).prepare(move));
      }
    }

    private void advance() {
      Map<String, AgentException> superseded = new LinkedHashMap<>();
      for (Workload move : update.moves()) {
        workload = move.name();
        try {
          despitePrunes(images::advance, () -> owners.of(move).replace(move, gate));
        } catch (Superseded failure) {
          superseded.put(workload, failure);
        }
      }
      // One may have exited while a later one was at the gate.
      for (Workload move : update.moves()) {
        workload = move.name();
        AgentException failure =
            superseded.containsKey(workload) ? null : postconditions.afterUpdate(move).orElse(null);
        if (failure instanceof Superseded) {
          superseded.put(workload, failure);
        } else if (failure != null) {
          throw failure;
        }
      }
      restoreTags(images::advance);
      superseded.values().stream()
          .findFirst()
          .ifPresent(
              failure -> {
                throw failure;
              });
    }

    private void goForward(Runnable phase, Phase onSuccess, Phase onFailure) {
      try {
        despitePrunes(any -> {}, () -> images.advance(update));
        phase.run();
        enter(onSuccess);
      } catch (AgentException failure) {
        if (failure instanceof EngineUnavailableException && !isSecondTimeout(failure)) {
          throw failure;
        }
        // An engine that is shutting down stops containers, which is no fault of the image.
        engine.requireAnswer();
        logLines = failure instanceof Unhealthy unhealthy ? unhealthy.logLines() : List.of();
        ErrorKind kind =
            Outcomes.blame(update, workload, failure.kind(), recorder.lastEvent(update));
        boolean othersMayStay = failure instanceof Superseded && update.phase() == Phase.ADVANCING;
        update =
            update.after(
                new Update.Setback(kind, failure.getMessage(), workload),
                othersMayStay ? Phase.FINISHING : onFailure);
        state.ifPossible(() -> state.journal().save(update));
      }
    }

    /**
     * Repeats a step that failed because something was removed under it, with the tags set anew.
     */
    private void despitePrunes(Consumer<Update> setTags, Runnable step) {
      for (int attempt = 1; ; attempt++) {
        try {
          if (attempt > 1) {
            setTags.accept(update);
          }
          step.run();
          return;
        } catch (EngineUnavailableException | Unhealthy | Superseded certain) {
          throw certain;
        } catch (AgentException failure) {
          if (attempt == ATTEMPTS
              || !(Removed.explains(failure) || (attempt == 1 && images.hasLostTag(update)))) {
            throw failure;
          }
          Deadline.after(PAUSE).sleep(PAUSE);
        }
      }
    }

    private void restoreTags(Consumer<Update> setTags) {
      if (images.hasLostTag(update)) {
        setTags.accept(update);
      }
    }

    /** To repeat a call that always takes too long would keep the workload down. */
    private boolean isSecondTimeout(AgentException failure) {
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

    private void finish() {
      update.moves().forEach(move -> owners.of(move).cleanUp(move));
      new PauseContainers(engine.containers()).removeAll(update.moves());
    }

    /** Every workload gets its turn, whatever becomes of the others. */
    private List<StepFailure> revert() {
      despitePrunes(any -> {}, () -> images.revert(update));
      Map<String, StepFailure> casualties = new LinkedHashMap<>();
      for (Workload move : update.moves()) {
        revert(move)
            .ifPresent(
                failure -> casualties.put(move.name(), new StepFailure(move.name(), failure)));
      }
      for (Workload move : update.moves()) {
        casualties.computeIfAbsent(
            move.name(),
            name ->
                postconditions
                    .afterRollback(move)
                    .map(failure -> new StepFailure(name, failure))
                    .orElse(null));
      }
      if (casualties.values().stream().noneMatch(StepFailure::isRetryable)) {
        restoreTags(images::revert);
        new PauseContainers(engine.containers()).removeAll(update.moves());
      }
      return List.copyOf(casualties.values());
    }

    private Optional<AgentException> revert(Workload move) {
      try {
        postconditions.requireNotSuperseded(move);
        despitePrunes(images::revert, () -> owners.of(move).restore(move, gate));
        return Optional.empty();
      } catch (EngineUnavailableException lost) {
        throw lost;
      } catch (AgentException failure) {
        engine.requireAnswer();
        return Optional.of(failure);
      }
    }

    private List<StepFailure> stay(Update.Setback setback) {
      finish();
      return update.safeguards().rollback()
          ? List.of()
          : List.of(
              new StepFailure(
                  setback.workload(), new AgentException(setback.kind(), setback.message())));
    }

    private AgentException fail(Update.Setback setback, List<StepFailure> casualties) {
      String message = Outcomes.failure(update, setback, casualties);
      if (update.phase() == Phase.REVERTING
          && casualties.stream().anyMatch(StepFailure::isRetryable)) {
        message +=
            "; each run tries that again, until you remove " + state.journal().filesOf(update);
      } else {
        recorder.failed(update, setback, casualties);
      }
      return setback.kind() == ErrorKind.UNHEALTHY
          ? new Unhealthy(message, logLines)
          : new AgentException(setback.kind(), message);
    }
  }
}
