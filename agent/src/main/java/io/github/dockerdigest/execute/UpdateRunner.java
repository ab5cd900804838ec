package io.github.dockerdigest.execute;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Progress;
import io.github.dockerdigest.base.ShutdownGuard;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.execute.UpdateQueue.Slot;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.observe.ResumedUpdateVerifier;
import io.github.dockerdigest.plan.JournalEntry;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.WorkloadDrivers;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Starts and resumes updates. It takes their locks, and delays a shutdown signal until they have
 * ended.
 *
 * @param parallel how many updates may run at the same time
 */
public record UpdateRunner(
    Engine engine,
    State state,
    WorkloadDrivers drivers,
    UpdateImages images,
    ResumedUpdateVerifier signatures,
    UpdateQueue queue,
    ShutdownGuard shutdown,
    Progress progress,
    int parallel,
    Duration lockTimeout) {

  /**
   * How an update ended.
   *
   * @param error null if it succeeded
   * @param retryAlone whether it failed while other updates ran, so that it must be tried on its
   *     own before its image counts as bad
   * @param handedTo the container that runs the update, if it replaces this agent's own
   */
  public record Result(
      @Nullable AgentException error, boolean retryAlone, @Nullable String handedTo) {
    /**
     * If another container runs the update, the message to report in place of its changes, which
     * have not been made yet.
     */
    public Optional<String> handover() {
      return Optional.ofNullable(handedTo)
          .map(
              name ->
                  "started container "
                      + name
                      + ", which replaces this agent; `docker-digest history` will show the"
                      + " result");
    }
  }

  public SelfUpdate selfUpdate() {
    return new SelfUpdate(state, drivers.updater());
  }

  /**
   * Waits for the locks, and then runs the update that {@code replan} returns.
   *
   * @param planned the update as planned without the locks
   * @param lastTry whether a failure is final, so that the update must run alone
   * @param replan empty if the update cannot start now
   */
  public Optional<Result> run(Update planned, boolean lastTry, Supplier<Optional<Update>> replan) {
    // An update that cannot be rolled back, or whose hooks would run again, cannot be tried twice.
    boolean alone =
        !planned.isRollback()
            && (lastTry
                || drivers.updater().isNeededFor(planned)
                || !planned.policy().get(PolicyKey.ROLLBACK)
                || planned.hooks().runsAnyIfItFails());
    progress.show(planned.name(), "the update of " + planned.name() + " waits for other updates");
    try (Slot slot = queue.enter(planned, alone, parallel)) {
      if (alone && !planned.workloads().isEmpty()) {
        awaitOtherProcesses();
      }
      if (!planned.isRollback()) {
        awaitSelfUpdate();
      }
      progress.clear(planned.name());
      return holding(planned, () -> replan.get().map(update -> start(update, slot, alone)));
    }
  }

  /**
   * Finishes or rolls back an unfinished update. If another process is still running the update,
   * this waits until it ends, and returns empty.
   */
  public Optional<Result> resume(Update update) {
    return holding(update, () -> state.journal().entryOf(update).map(this::resume));
  }

  private Result resume(JournalEntry stored) {
    Update update = stored.update();
    // The agent has checked what it hands to its updater, which may lack the key files.
    JournalEntry entry = drivers.updater().isRunning(update) ? stored : cancelledIfUnsigned(stored);
    if (drivers.updater().isNeededFor(update)) {
      return selfUpdate().handOver(update);
    }
    if (drivers.updater().isRunning(update) && !entry.hasStoppedAnything()) {
      drivers.updater().awaitCommands();
    }
    Slot slot = queue.enterNow(update);
    try (slot) {
      // No caller would try a resumed update a second time.
      return execute(update, () -> true, true, () -> entry);
    }
  }

  /** A key that was removed since the update began no longer counts. */
  private JournalEntry cancelledIfUnsigned(JournalEntry entry) {
    try {
      if (entry.canBeCancelled()) {
        signatures.requireSigned(entry.update());
      }
      return entry;
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException refusal) {
      JournalEntry cancelled = entry.cancelled(refusal);
      state.ifPossible(() -> state.journal().save(cancelled));
      return cancelled;
    }
  }

  private Optional<Result> holding(Update update, Supplier<Optional<Result>> work) {
    Optional<Result> result = state.locks().holding(update.locks(), lockTimeout, work);
    if (result.flatMap(Result::handover).isPresent()) {
      selfUpdate().awaitTakeover(update);
    }
    return result;
  }

  /** Waits for an update of the agent's own container, which is about to stop this process. */
  private void awaitSelfUpdate() {
    state.journal().unfinished().stream()
        .filter(drivers.updater()::isNeededFor)
        .forEach(own -> locked(own.references().get(0), () -> own));
  }

  /** For a change that is not an update, such as the removal of an image. */
  public <T> T locked(Reference image, Supplier<T> change) {
    return state.locks().holding(Set.of(Update.lockOf(image)), lockTimeout, change);
  }

  /** Changes a workload outside an update, if {@code condition} holds once the locks are held. */
  public boolean lockAndRunIf(
      Reference image, Workload workload, BooleanSupplier condition, Runnable change) {
    return state
        .locks()
        .holding(
            Set.of(Update.lockOf(image), Update.lockOf(workload)),
            lockTimeout,
            () -> {
              boolean holds = condition.getAsBoolean();
              if (holds) {
                change.run();
              }
              return holds;
            });
  }

  private void awaitOtherProcesses() {
    for (Update other : state.journal().unfinished()) {
      locked(other.references().get(0), () -> other);
    }
  }

  private Result start(Update update, Slot slot, boolean alone) {
    if (update.isRollback()) {
      state.ifPossible(state.reserve()::release);
    }
    if (drivers.updater().isNeededFor(update)) {
      return selfUpdate().begin(images.entryFor(update));
    }
    boolean startedAlone = !othersAreRestarting(update);
    // A rollback may overlap any update, even one that asked to run alone.
    BooleanSupplier ranAlone =
        () ->
            slot.ranAlone()
                && (alone
                    || (startedAlone
                        && !othersAreRestarting(update)
                        && !othersHaveRestarted(update)));
    return execute(update, ranAlone, alone, () -> state.journal().begin(images.entryFor(update)));
  }

  /** The journal and the history also show the updates of other processes. */
  private boolean othersAreRestarting(Update update) {
    return state.journal().unfinished().stream()
        .anyMatch(
            other ->
                !other.workloads().isEmpty() && !other.references().equals(update.references()));
  }

  private boolean othersHaveRestarted(Update update) {
    Instant start = update.images().get(0).event().time();
    return state.history().readable().stream()
        .anyMatch(event -> !event.workloads().isEmpty() && event.time().isAfter(start));
  }

  private Result execute(
      Update update, BooleanSupplier ranAlone, boolean lastTry, Supplier<JournalEntry> journalled) {
    AtomicReference<@Nullable Executor> executor = new AtomicReference<>();
    try {
      shutdown.protect(
          "the update of " + update.name(),
          () -> {
            JournalEntry entry = journalled.get();
            StepRunner steps =
                new EngineSteps(
                    engine,
                    entry,
                    drivers.stepsOf(entry.update()),
                    drivers.hooksOf(entry.update()),
                    images,
                    images.retention(),
                    progress);
            Executor started = new Executor(entry, state, steps, ranAlone, lastTry);
            executor.set(started);
            started.execute();
          });
      return new Result(null, false, null);
    } catch (AgentException error) {
      Executor failed = executor.get();
      return new Result(error, failed != null && failed.needsRetryAlone(), null);
    }
  }
}
