package io.github.dockerdigest.execute;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.plan.FailureAttribution;
import io.github.dockerdigest.plan.FailureMessages;
import io.github.dockerdigest.plan.Gate;
import io.github.dockerdigest.plan.JournalEntry;
import io.github.dockerdigest.plan.JournalEntry.Consequence;
import io.github.dockerdigest.plan.JournalEntry.Failure;
import io.github.dockerdigest.plan.JournalEntry.Phase;
import io.github.dockerdigest.plan.Step;
import io.github.dockerdigest.plan.Step.Kind;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.plan.UpdateHooks;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.spec.Hook;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.Superseded;
import io.github.dockerdigest.workload.Unhealthy;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the steps of one update, and its rollback if a step fails. Progress is written to a {@link
 * JournalEntry}, so the same code runs a new update and resumes one whose process has died. After a
 * failure, {@link FailureAttribution} decides whether to quarantine the new image, which bars it
 * from this host. The caller holds the update's locks.
 */
final class Executor {
  private static final int ENGINE_RESTARTS = 3;

  private final State state;
  private final StepRunner runner;
  private final UpdateRecorder recorder;
  private final BooleanSupplier ranAlone;
  private final boolean lastTry;
  private final Update update;
  private final CurrentEntry journal;
  private final JournalledHooks hooks;

  private boolean retry;
  private int timeouts;

  /**
   * Runs nothing until {@link #execute} is called.
   *
   * @param ranAlone whether no other update has run at the same time so far
   * @param lastTry whether this run must not try the update again
   */
  Executor(
      JournalEntry entry,
      State state,
      StepRunner runner,
      BooleanSupplier ranAlone,
      boolean lastTry) {
    this.journal = new CurrentEntry(state, entry);
    this.hooks = new JournalledHooks(journal, runner);
    this.update = entry.update();
    this.state = state;
    this.runner = runner;
    this.recorder = new UpdateRecorder(state, runner);
    this.ranAlone = ranAlone;
    this.lastTry = lastTry;
  }

  /** Throws if the update failed, after restoring every workload that can be restored. */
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

  /**
   * Whether to try the update again on its own: it failed while another update ran, which may have
   * been the cause.
   */
  boolean needsRetryAlone() {
    return retry;
  }

  private void continueToTheEnd() {
    if (entry().failure() == null) {
      runSteps();
    }
    Failure failure = entry().failure();
    if (failure == null) {
      // The probation, in which a failure is still rolled back, includes the clean-up and the
      // hooks.
      Instant passedAt = state.clock().instant();
      runner.cleanUp(false);
      Optional<String> hookError = hooks.runAfterwards(update.hooks().afterSuccess());
      recorder.succeeded(entry(), passedAt);
      if (hookError.isPresent()) {
        throw new AgentException(
            ErrorCode.HOOK_FAILED_AFTERWARDS, hookError.get() + "; the workloads stay as they are");
      }
      return;
    }
    if (entry().wasRefusedByBeforeStopHook()) {
      recorder.failed(entry(), false, List.of());
      throw error(failure, FailureMessages.of(entry(), failure, List.of()));
    }
    throw entry().phase() == Phase.ROLLING_BACK ? rollBack(failure) : leaveInPlace(failure);
  }

  private void runSteps() {
    List<Step> steps = update.steps();
    int first = firstStepToRun();
    if (first == steps.size()) {
      return;
    }
    Map<String, AgentException> skipped = new LinkedHashMap<>();
    for (int index = 0; index < steps.size(); index++) {
      Step step = steps.get(index);
      try {
        // Tags are always set again, as a prune may have removed them since.
        if ((index >= first || step.kind().isForTags()) && !skipped.containsKey(workloadOf(step))) {
          markStarted(index);
          run(step);
        }
      } catch (AgentException error) {
        if (!letsOthersContinue(step, error)) {
          fail(step, error);
          return;
        }
        runner.requireEngine();
        skipped.put(workloadOf(step), error);
      }
    }
    journal.saveIfPossible(
        skipped.isEmpty()
            ? entry().succeeded()
            : entry().failed(failureOfSkipped(skipped), Phase.CLEANING_UP));
  }

  private void run(Step step) {
    if (step.kind() == Kind.HOOK) {
      hooks.run(step.target());
    } else {
      runner.run(step);
    }
  }

  /** Such an error fails the update, but is no reason to roll any workload back. */
  private boolean letsOthersContinue(Step step, AgentException error) {
    return step.kind() != Kind.PREPARE
        && (error instanceof Superseded
            || (error instanceof Unhealthy && update.followsFailedProbation()));
  }

  private Failure failureOfSkipped(Map<String, AgentException> skipped) {
    Optional<String> failsOnBoth =
        update.workloads().stream()
            .filter(
                each ->
                    each.gate().role() == Gate.Role.FAILED_PROBATION
                        && skipped.get(each.name()) instanceof Unhealthy)
            .map(Workload::name)
            .findFirst();
    String workload = failsOnBoth.orElse(skipped.keySet().iterator().next());
    Failure failure = failureOf(workload, requireNonNull(skipped.get(workload)));
    return !update.followsFailedProbation()
        ? failure
        : failure.with(failsOnBoth.isPresent() ? Consequence.RETRY_LATER : Consequence.QUARANTINE);
  }

  /** Steps that are done are skipped, unless their workload has stopped since, as in a reboot. */
  private int firstStepToRun() {
    List<Step> steps = update.steps();
    return IntStream.range(0, entry().step())
        .filter(index -> steps.get(index).kind() == Kind.REPLACE && runner.isDown(steps.get(index)))
        .findFirst()
        .orElse(entry().step());
  }

  /**
   * Records in the journal that a step has started. Only the first stop and the replacements are
   * recorded, as the other steps can be repeated. The first record must be on disk before anything
   * stops. After that, a full disk is no reason to roll back.
   */
  private void markStarted(int index) {
    Kind kind = update.steps().get(index).kind();
    if (!entry().hasStoppedAnything() && kind.mayStopWorkload()) {
      journal.save(entry().at(index));
    } else if (kind == Kind.REPLACE
        && (index != entry().step() || entry().phase() != Phase.UPDATING)) {
      journal.saveIfPossible(entry().at(index));
    }
  }

  private void fail(Step step, AgentException error) {
    // Repeating a call that always takes too long would keep the workload down.
    boolean repeatedTimeout = error.kind() == ErrorKind.TIMEOUT && ++timeouts > 1;
    if (error instanceof EngineUnavailableException && !repeatedTimeout) {
      throw error;
    }
    // An engine that is shutting down stops containers, which is no fault of the image.
    runner.requireEngine();
    String workload = blamedFor(step);
    Failure failure = failureOf(workload, error);
    Consequence consequence =
        FailureAttribution.forStep(
            failure,
            update.workloadNamed(workload).map(Workload::gate).orElse(Gate.DEFAULT),
            entry().hasStoppedAnything(),
            recorder.failedBefore(update.imagesOf(workload).get(0)));
    boolean rollBack =
        !entry().mayHaveServedNewContent() || update.policy().get(PolicyKey.ROLLBACK);
    if (consequence == Consequence.QUARANTINE && !update.isRollback() && !ranAlone.getAsBoolean()) {
      retry = rollBack && !lastTry;
      consequence = retry ? Consequence.NONE : Consequence.RETRY_LATER;
    }
    journal.saveIfPossible(
        entry()
            .failed(failure.with(consequence), rollBack ? Phase.ROLLING_BACK : Phase.CLEANING_UP));
  }

  private static Failure failureOf(String workload, AgentException error) {
    List<String> logLines = error instanceof Unhealthy unhealthy ? unhealthy.logLines() : List.of();
    return new Failure(error.code(), error.getMessage(), workload, Consequence.NONE, logLines);
  }

  /** Restores every workload that can be restored, even if another cannot. */
  private AgentException rollBack(Failure failure) {
    hooks.endInterrupted();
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
    Failure judged = reassess(failure, errors.get(failure.workload()));
    String message = FailureMessages.of(entry(), judged, errors.values());
    if (errors.values().stream().anyMatch(Executor::mayPassLater)) {
      retry = false;
      return error(
          judged,
          message
              + "; each run tries the rollback again, until you remove "
              + state.journal().fileOf(update));
    }
    runner.cleanUp(true);
    if (errors.isEmpty() && entry().hasStoppedAnything() && !update.isRollback()) {
      message +=
          hooks
              .runAfterwards(update.hooks().at(Hook.Point.AFTER_ROLLBACK))
              .map(error -> "; " + error)
              .orElse("");
    }
    List<String> down =
        errors.keySet().stream().filter(name -> !(errors.get(name) instanceof Superseded)).toList();
    recorder.failed(entry(), errors.isEmpty(), down);
    return error(judged, message);
  }

  /** The new image is not the cause if its workload fails on the previous image too. */
  private Failure reassess(Failure failure, @Nullable AgentException rollbackError) {
    if (rollbackError == null) {
      return failure;
    }
    Failure suspected = retry ? failure.with(Consequence.QUARANTINE) : failure;
    Failure judged = failure.with(FailureAttribution.afterRollbackError(suspected, rollbackError));
    retry = false;
    journal.saveIfPossible(entry().failed(judged, Phase.ROLLING_BACK));
    return judged;
  }

  /**
   * A workload that was stopped for a data migration must not run the old image on the new data.
   */
  private void replaceStoppedWorkloads() {
    List<Step> steps = update.steps();
    for (Step step : steps.subList(Math.min(entry().step() + 1, steps.size()), steps.size())) {
      if (step.kind() == Kind.REPLACE
          && steps.contains(new Step(Kind.STOP, step.target()))
          && runner.isDown(step)) {
        try {
          runner.run(step);
        } catch (AgentException error) {
          // The caller records the workload as down.
          runner.requireEngine();
        }
      }
    }
  }

  private AgentException leaveInPlace(Failure failure) {
    replaceStoppedWorkloads();
    runner.cleanUp(false);
    Stream<String> stopped =
        update.steps().stream()
            .filter(step -> step.kind() == Kind.REPLACE && runner.isDown(step))
            .map(this::workloadOf);
    Stream<String> failed =
        Stream.of(failure.workload())
            .filter(name -> !name.isEmpty() && failure.code() != ErrorCode.WORKLOAD_CHANGED);
    recorder.failed(entry(), false, Stream.concat(failed, stopped).distinct().toList());
    return error(failure, FailureMessages.of(entry(), failure, List.of()));
  }

  /**
   * Whether a later attempt could succeed, for example because a port is only temporarily in use.
   */
  private static boolean mayPassLater(AgentException error) {
    return error.kind() != ErrorKind.UNHEALTHY && !(error instanceof Superseded);
  }

  private static AgentException error(Failure failure, String message) {
    return failure.code().kind() == ErrorKind.UNHEALTHY
        ? new Unhealthy(message, failure.logLines())
        : new AgentException(failure.code(), message);
  }

  private String workloadOf(Step step) {
    return step.kind().isForWorkload() ? update.workloads().get(step.target()).name() : "";
  }

  /**
   * The workload that a step's failure is attributed to. If several images are updated together, a
   * hook's failure must quarantine only the hook's own image.
   */
  private String blamedFor(Step step) {
    UpdateHooks all = update.hooks();
    return step.kind() == Kind.HOOK && update.images().size() > 1
        ? all.workloadsOf(all.get(step.target())).get(0).name()
        : workloadOf(step);
  }

  private JournalEntry entry() {
    return journal.entry();
  }
}
