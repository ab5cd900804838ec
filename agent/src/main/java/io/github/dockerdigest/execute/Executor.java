package io.github.dockerdigest.execute;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.plan.JournalEntry;
import io.github.dockerdigest.plan.JournalEntry.Failure;
import io.github.dockerdigest.plan.JournalEntry.Phase;
import io.github.dockerdigest.plan.Outcomes;
import io.github.dockerdigest.plan.Step;
import io.github.dockerdigest.plan.Step.Kind;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.Superseded;
import io.github.dockerdigest.workload.Unhealthy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * Runs the steps of one update, and its rollback if a step fails. Progress is written to the
 * journal, so a new update and one that a dead process left take the same path. The caller holds
 * the update's locks.
 */
final class Executor {
  private static final int ENGINE_RESTARTS = 3;

  private final State state;
  private final StepRunner runner;
  private final UpdateRecorder recorder;
  private final BooleanSupplier ranAlone;
  private final Update update;
  private JournalEntry entry;
  private List<String> logLines = List.of();
  private boolean retry;
  private int timeouts;

  /** {@code ranAlone} says whether no other update has run at the same time so far. */
  Executor(JournalEntry entry, State state, StepRunner runner, BooleanSupplier ranAlone) {
    this.entry = entry;
    this.update = entry.update();
    this.state = state;
    this.runner = runner;
    this.recorder = new UpdateRecorder(state, runner);
    this.ranAlone = ranAlone;
  }

  /** Throws if the update failed, after all that can be restored has been. */
  void execute() {
    for (int restarts = 0; ; restarts++) {
      try {
        continueToTheEnd();
        return;
      } catch (EngineUnavailableException lost) {
        if (restarts == ENGINE_RESTARTS || !runner.awaitEngine()) {
          throw lost.within("the update is unfinished, and the next run will resume it");
        }
      }
    }
  }

  /** Whether the new content would have been blamed, had no other update run at the same time. */
  boolean needsRetryAlone() {
    return retry;
  }

  private void continueToTheEnd() {
    if (entry.failure() == null) {
      runSteps();
    }
    Failure failure = entry.failure();
    if (failure == null) {
      runner.cleanUp(false);
      recorder.succeeded(update);
      return;
    }
    recorder.quarantine(update, failure);
    throw entry.phase() == Phase.ROLLING_BACK ? rollBack(failure) : leaveInPlace(failure);
  }

  private void runSteps() {
    List<Step> steps = update.steps();
    int first = firstStepToRun();
    if (first == steps.size()) {
      return;
    }
    // A workload that someone else has replaced fails the update, but does not stop the others.
    Map<String, Superseded> superseded = new LinkedHashMap<>();
    for (int index = 0; index < steps.size(); index++) {
      Step step = steps.get(index);
      try {
        // Tags are always set again, as a prune may have removed them since.
        if ((index >= first || step.kind().isForTags())
            && !superseded.containsKey(workloadOf(step))) {
          markStarted(index);
          runner.run(step);
        }
      } catch (Superseded change) {
        superseded.put(workloadOf(step), change);
        if (step.kind() == Kind.PREPARE) {
          fail(step, change, Phase.ROLLING_BACK);
          return;
        }
      } catch (AgentException error) {
        boolean nothingStopped = !hasReplaced(steps, Math.max(index, entry.step()));
        boolean rollBack = nothingStopped || update.policy().get(PolicyKey.ROLLBACK);
        fail(step, error, rollBack ? Phase.ROLLING_BACK : Phase.CLEANING_UP);
        return;
      }
    }
    saveIfPossible(
        superseded.entrySet().stream()
            .findFirst()
            .map(
                change ->
                    new Failure(
                        change.getValue().code(),
                        change.getValue().getMessage(),
                        change.getKey(),
                        false))
            .map(failure -> entry.failed(failure, Phase.CLEANING_UP))
            .orElseGet(entry::succeeded));
  }

  /** Steps that are done are skipped, unless their workload has stopped since, as in a reboot. */
  private int firstStepToRun() {
    List<Step> steps = update.steps();
    return IntStream.range(0, entry.step())
        .filter(index -> steps.get(index).kind() == Kind.REPLACE && runner.isDown(steps.get(index)))
        .findFirst()
        .orElse(entry.step());
  }

  /**
   * Only replacements are marked, as the other steps are cheap to repeat. The first mark must be
   * stored before anything stops. After that, a full disk is no reason to roll back.
   */
  private void markStarted(int index) {
    if (update.steps().get(index).kind() != Kind.REPLACE
        || (index == entry.step() && entry.phase() == Phase.UPDATING)) {
      return;
    }
    if (hasReplaced(update.steps(), entry.step())) {
      saveIfPossible(entry.at(index));
    } else {
      state.journal().save(entry.at(index));
      entry = entry.at(index);
    }
  }

  private static boolean hasReplaced(List<Step> steps, int upTo) {
    return steps.stream().limit(upTo + 1L).anyMatch(step -> step.kind() == Kind.REPLACE);
  }

  private void fail(Step step, AgentException error, Phase next) {
    // Repeating a call that always takes too long would keep the workload down.
    boolean repeatedTimeout = error.kind() == ErrorKind.TIMEOUT && ++timeouts > 1;
    if (error instanceof EngineUnavailableException && !repeatedTimeout) {
      throw error;
    }
    // An engine that is shutting down stops containers, which is no fault of the image.
    runner.requireEngine();
    String workload = workloadOf(step);
    boolean blamed =
        Outcomes.blamesImage(
            step, error.kind(), recorder.failedBefore(update.imagesOf(workload).get(0)));
    boolean deploys =
        update.imagesOf(workload).stream().anyMatch(image -> !image.deploys().isEmpty());
    retry = blamed && deploys && next == Phase.ROLLING_BACK && !ranAlone.getAsBoolean();
    logLines = error instanceof Unhealthy unhealthy ? unhealthy.logLines() : List.of();
    ErrorCode code =
        blamed && error.kind() != ErrorKind.UNHEALTHY ? ErrorCode.UNHEALTHY : error.code();
    saveIfPossible(
        entry.failed(new Failure(code, error.getMessage(), workload, blamed && !retry), next));
  }

  /** Restores every workload that can be restored, even if another cannot. */
  private AgentException rollBack(Failure failure) {
    Map<String, AgentException> errors = new LinkedHashMap<>();
    for (Step step : update.rollback()) {
      try {
        if (!errors.containsKey(workloadOf(step))) {
          runner.run(step);
        }
      } catch (AgentException error) {
        if (error instanceof EngineUnavailableException || step.kind().isForTags()) {
          throw error;
        }
        runner.requireEngine();
        errors.put(workloadOf(step), error);
      }
    }
    String message = Outcomes.describe(entry, failure, errors.values());
    if (errors.values().stream().anyMatch(Executor::mayPassLater)) {
      return error(
          failure,
          message
              + "; each run tries that again, until you remove "
              + state.journal().fileOf(update));
    }
    runner.cleanUp(true);
    List<String> down =
        errors.keySet().stream().filter(name -> !(errors.get(name) instanceof Superseded)).toList();
    recorder.failed(update, failure, errors.isEmpty(), down);
    return error(failure, message);
  }

  private AgentException leaveInPlace(Failure failure) {
    runner.cleanUp(false);
    boolean rollbackIsOff = !update.policy().get(PolicyKey.ROLLBACK);
    recorder.failed(
        update, failure, false, rollbackIsOff ? List.of(failure.workload()) : List.of());
    return error(failure, Outcomes.describe(entry, failure, List.of()));
  }

  /** For example, if a port is taken for now. */
  private static boolean mayPassLater(AgentException error) {
    return error.kind() != ErrorKind.UNHEALTHY && !(error instanceof Superseded);
  }

  private AgentException error(Failure failure, String message) {
    return failure.code().kind() == ErrorKind.UNHEALTHY
        ? new Unhealthy(message, logLines)
        : new AgentException(failure.code(), message);
  }

  private String workloadOf(Step step) {
    return step.kind().isForTags() ? "" : update.workloads().get(step.target()).name();
  }

  private void saveIfPossible(JournalEntry next) {
    entry = next;
    state.ifPossible(() -> state.journal().save(next));
  }
}
