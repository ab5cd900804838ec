package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.observe.Observer;
import io.github.dockerdigest.plan.DeployedWorkload;
import io.github.dockerdigest.plan.FailureMessages;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.JournalEntry.Consequence;
import io.github.dockerdigest.plan.ObservedImage;
import io.github.dockerdigest.plan.Planner;
import io.github.dockerdigest.plan.Remedy;
import io.github.dockerdigest.plan.WorkloadHealth;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.ImageSpec.Origin;
import io.github.dockerdigest.spec.Selection;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.InventoryReader;
import io.github.dockerdigest.workload.Unhealthy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;

/**
 * Applies a {@link Remedy} to each workload that has failed since its update. It rolls back one
 * that fails during its probation, the first minutes after an update, and starts one that an update
 * left down. It needs no registry, and no freeze or maintenance window delays it.
 */
public record Monitor(Observer observer, Updater updater, State state) {
  /** The images with a workload that is on probation, or that an update left down. */
  public List<Reference> watched() {
    return state.images().all().stream()
        .filter(record -> record.deployed().last().isWatched())
        .map(ImageRecord::image)
        .toList();
  }

  /**
   * Checks only the workloads that are on probation or were left down, which is much cheaper than a
   * plan.
   */
  public boolean hasFailingWorkload(Reference image, Caller caller) {
    return observer
        .health()
        .observe(state.images().get(image), any -> false, caller != Caller.RESIDENT)
        .stream()
        .anyMatch(WorkloadHealth::isFailing);
  }

  /** What {@link #act} would do; no steps if nothing. */
  public PlannedUpdate preview(Reference image, Caller caller) {
    try {
      List<Remedy> remedies = remedies(image, caller);
      return remedies.stream().anyMatch(remedy -> remedy.kind() == Remedy.Kind.ROLL_BACK)
          ? updater.preview(specOf(image, caller), Planner.plan(remedies.get(0).observed()))
          : PlannedUpdate.of(image, remedies.stream().map(Remedy::change).toList(), null);
    } catch (AgentException refusal) {
      return PlannedUpdate.of(image, List.of(), refusal);
    }
  }

  /** A failed probation is an error, also if its rollback succeeds. */
  public Outcome act(Reference image, Caller caller) {
    return act(image, caller, Remedy.ALL);
  }

  /**
   * One remedy can lead to another: a workload that is started can then fail its probation, and a
   * failed probation can leave a workload down.
   */
  private Outcome act(Reference image, Caller caller, Set<Remedy.Kind> kinds) {
    Outcome outcome = Outcome.NOTHING;
    Set<Remedy.Kind> untried = new HashSet<>(kinds);
    try {
      while (!untried.isEmpty()) {
        List<Remedy> applicable =
            remedies(image, caller).stream()
                .filter(remedy -> untried.contains(remedy.kind()))
                .toList();
        if (applicable.isEmpty()) {
          break;
        }
        Outcome next = applicable.stream().map(this::apply).reduce(Outcome.NOTHING, Outcome::then);
        // The last error is reported, and a failed probation says more than a failed start.
        outcome =
            applicable.get(0).kind() == Remedy.Kind.START ? next.then(outcome) : outcome.then(next);
        untried.remove(applicable.get(0).kind());
        if (applicable.get(0).kind() == Remedy.Kind.ROLL_BACK) {
          break;
        }
      }
      return outcome;
    } catch (AgentException error) {
      return Outcome.failed(error).then(outcome);
    }
  }

  /**
   * Applies the {@code allowed} remedies to each {@link #watched} image, and returns the outcomes
   * that are not empty.
   */
  public Map<Reference, Outcome> actOnAll(
      Caller caller, Function<Reference, Set<Remedy.Kind>> allowed) {
    Map<Reference, Outcome> outcomes =
        new ConcurrentSkipListMap<>(Comparator.comparing(Reference::toString));
    Threads.forEach(
        watched(),
        Reconciler.CONCURRENT_CHECKS,
        image -> outcomes.put(image, act(image, caller, allowed.apply(image))));
    // The run reports a missing engine once, for the images that it was asked about.
    outcomes
        .values()
        .removeIf(
            outcome ->
                outcome.equals(Outcome.NOTHING)
                    || EngineUnavailableException.isEngineMissing(outcome.error()));
    return outcomes;
  }

  public List<Remedy> remedies(Reference image, Caller caller) {
    return hasFailingWorkload(image, caller) ? Remedy.of(observe(image, caller)) : List.of();
  }

  private ObservedImage observe(Reference image, Caller caller) {
    return observer
        .offline()
        .observe(specOf(image, caller), new InventoryReader(observer.engine()).all());
  }

  private static ImageSpec specOf(Reference image, Caller caller) {
    return ImageSpec.of(image, caller, Origin.PROBATION, Selection.NONE);
  }

  private Outcome apply(Remedy remedy) {
    return switch (remedy.kind()) {
      case ROLL_BACK -> rollBack(remedy);
      case REPORT, LIFT_QUARANTINE -> record(remedy);
      case START -> start(remedy);
    };
  }

  private Outcome rollBack(Remedy remedy) {
    Reference image = remedy.observed().spec().image();
    Caller caller = remedy.observed().spec().caller();
    boolean pulled =
        new PrunedImages(updater, state).pullForProbationOf(remedy.observed().record());
    Applied applied =
        updater.apply(
            specOf(image, caller),
            Planner.plan(pulled ? observe(image, caller) : remedy.observed()));
    Outcome outcome = applied.outcome();
    AgentException error = outcome.error();
    if ((error != null && error.code() != ErrorCode.HOOK_FAILED_AFTERWARDS)
        || outcome.changes().isEmpty()
        // The agent's own container is rolled back by a second container, which has yet to finish.
        || state.journal().has(image)) {
      return outcome;
    }
    if (applied.plan().containers().stream()
        .allMatch(
            each ->
                each.due()
                    || each.container().stopped()
                    || remedy.health().has(each.container().name()))) {
      // Every container is rolled back, so Puppet need not refresh the resource's subscribers.
      applied
          .all()
          .forEach(
              each ->
                  state.ifPossible(
                      () ->
                          state
                              .images()
                              .update(each.plan().spec().image(), ImageRecord::withoutAnnounced)));
    }
    String quarantined =
        FailureMessages.consequence(
            Consequence.QUARANTINE, state.images().get(image).quarantine(), image);
    return outcome.then(
        Outcome.failed(
            new Unhealthy(
                remedy.message()
                    + "; rolled back"
                    + (applied.otherImages().isEmpty() ? "" : " with its group")
                    + (error == null ? "" : "; " + error.getMessage())
                    + quarantined,
                remedy.health().logLines())));
  }

  private Outcome record(Remedy remedy) {
    Reference image = remedy.observed().spec().image();
    boolean recorded =
        updater
            .runner()
            .locked(
                image,
                () -> {
                  boolean unchanged = isUnchanged(remedy);
                  if (unchanged) {
                    state.images().update(image, remedy::applyTo);
                    state.ifPossible(() -> state.history().add(remedy.event()));
                  }
                  return unchanged;
                });
    return recorded
        ? Outcome.failed(new Unhealthy(remedy.message(), remedy.health().logLines()))
        : Outcome.NOTHING;
  }

  private Outcome start(Remedy remedy) {
    Reference image = remedy.observed().spec().image();
    DeployedWorkload down = remedy.health().deployed();
    Instant attempted = state.clock().instant();
    List<String> changes = new ArrayList<>();
    WorkloadStarter starter =
        new WorkloadStarter(
            observer, updater.runner().images(), change -> changes.add(change.done()));
    Outcome outcome;
    try {
      boolean started =
          updater
              .runner()
              .lockAndRunIf(
                  image, down.workload(), () -> isUnchanged(remedy), () -> starter.start(remedy));
      if (!started) {
        return Outcome.NOTHING;
      }
      state.ifPossible(() -> state.history().add(remedy.event()));
      outcome = new Outcome(changes, null);
    } catch (AgentException error) {
      outcome =
          new Outcome(
              changes,
              new AgentException(
                  ErrorCode.WORKLOAD_DOWN,
                  remedy.health().problem() + ", and did not come up again: " + error.getMessage(),
                  error));
    }
    Instant ended = state.clock().instant();
    DeployedWorkload tried =
        outcome.error() == null
            ? down.startedAgain(attempted, ended)
            : down.failedToStart(attempted, ended);
    state.ifPossible(
        () ->
            state
                .images()
                .update(
                    image, record -> record.with(record.deployed().last().replacing(down, tried))));
    return outcome;
  }

  /** False if another run has acted on the workload since it was observed. */
  private boolean isUnchanged(Remedy remedy) {
    Reference image = remedy.observed().spec().image();
    DeployedWorkload observed = remedy.health().deployed();
    return !state.journal().has(image)
        && state
            .images()
            .get(image)
            .deployed()
            .last()
            .find(observed.name())
            .filter(now -> now.since().equals(observed.since()))
            .isPresent();
  }
}
