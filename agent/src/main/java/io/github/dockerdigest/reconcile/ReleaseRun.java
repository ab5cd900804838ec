package io.github.dockerdigest.reconcile;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.execute.UpdateRunner.Result;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.observe.DependencyPull;
import io.github.dockerdigest.observe.Observer;
import io.github.dockerdigest.plan.Change;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.Release;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.workload.InventoryReader;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies the plan for one image, and for the images that are updated with it: its {@link Release}.
 * It pulls without a lock. Then it takes the locks, observes and plans again, and executes only
 * that second plan.
 */
final class ReleaseRun {
  /** An attempt ends early if the plan changes between the pull and the locks. */
  private static final int ATTEMPTS = 5;

  private final Updater updater;
  private final ImageSpec spec;
  private final InventoryReader inventories;
  private final ReleasePlanner planner;
  private final Set<Change> dependencyPulls = new LinkedHashSet<>();
  private Release release;
  private Outcome outcome = Outcome.NOTHING;
  private List<Applied> otherImages = List.of();
  private @Nullable UpdateDraft started;

  /** {@code plan} was made for {@code spec}, some time ago. */
  ReleaseRun(Updater updater, ImageSpec spec, ImagePlan plan) {
    Observer observer = updater.observer();
    this.updater = updater;
    this.spec = spec;
    this.inventories = new InventoryReader(observer.engine());
    this.planner =
        updater.releases().with(plan.observed().host().offline() ? observer.offline() : observer);
    this.release = Release.of(plan);
  }

  Applied apply(Runnable afterPull) {
    try {
      release = planner.releaseOf(spec, ownPlan());
      reconcile(afterPull);
    } catch (AgentException error) {
      outcome = outcome.then(Outcome.failed(error));
      // Fail the other images too, or each would retry the update without awaiting its
      // dependencies.
      otherImages = otherImagesWith(any -> Outcome.failed(error));
    }
    return new Applied(ownPlan(), outcome, otherImages);
  }

  private void reconcile(Runnable afterPull) {
    Set<String> locks = Set.of(Update.lockOf(spec.image()));
    AgentException failureInParallel = null;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      if (updater.recovery().anyUnfinished(locks) || attempt > 0) {
        outcome = outcome.then(updater.recovery().resumeAll(locks));
        outcome.requireSuccess();
        release = planner.plan(spec, inventories.all());
      }
      if (!ownPlan().hasWork()) {
        outcome = outcome.then(new Outcome(List.of(), failureInParallel));
        return;
      }
      UpdateDraft draft = UpdateDraft.beforePull(updater.observer(), release);
      Update planned = draft.update();
      locks = planned.locks();
      Map<Reference, LocalImage> pulled = pullAll();
      draft.dependencyPulls().forEach(this::pull);
      afterPull.run();
      Set<Digest> pullable =
          release.due().stream()
              .flatMap(plan -> updater.puller().pullableOldImages(plan).stream())
              .collect(Collectors.toSet());
      boolean lastTry =
          failureInParallel != null
              || release.due().stream().anyMatch(ReleaseRun::cannotBeRepeated);
      Optional<Result> result =
          updater
              .runner()
              .run(planned, lastTry, () -> replanWithLocks(planned.locks(), pulled, pullable));
      Optional<Outcome> handover =
          result.flatMap(Result::handover).map(change -> new Outcome(List.of(change), null));
      if (handover.isPresent()) {
        outcome = outcome.then(handover.get());
        otherImages = otherImagesWith(any -> handover.get());
        return;
      }
      if (result.isPresent()) {
        watchCanaries();
        if (!result.get().retryAlone()) {
          finish(requireNonNull(started), result.get().error());
          return;
        }
        failureInParallel = result.get().error();
      }
    }
    throw new AgentException(
        ErrorCode.UPDATE_CONFLICT,
        "could not update %s: its tag or its workloads keep changing; try again later"
            .formatted(spec.image().familiar()));
  }

  /**
   * A one-shot job, such as a migration, must not run twice. And the rollback before a retry would
   * take the tag off an image that was built on this host.
   */
  private static boolean cannotBeRepeated(ImagePlan plan) {
    return !plan.jobs().isEmpty() || plan.tag().decision().status() == Status.LOCAL;
  }

  private Map<Reference, LocalImage> pullAll() {
    Map<Reference, LocalImage> pulled = new ConcurrentHashMap<>();
    Threads.forEach(
        release.due(),
        release.due().size(),
        plan ->
            updater.puller().pull(plan).ifPresent(image -> pulled.put(plan.spec().image(), image)));
    return pulled;
  }

  private void pull(DependencyPull dependency) {
    updater.puller().pull(dependency);
    dependencyPulls.add(dependency.change());
  }

  /** Empty if the new plan has no work, or needs another pull or other locks. */
  private Optional<Update> replanWithLocks(
      Set<String> held, Map<Reference, LocalImage> pulled, Set<Digest> pullable) {
    if (updater.recovery().anyUnfinished(held)) {
      return Optional.empty();
    }
    Function<ImagePlan, Optional<LocalImage>> imageFor =
        plan ->
            plan.pull()
                .flatMap(
                    target ->
                        Optional.ofNullable(pulled.get(plan.spec().image()))
                            .filter(image -> image.content().sameAs(target.content())));
    if (release.due().stream()
        .noneMatch(
            plan ->
                imageFor.apply(plan).filter(image -> pullChangedName(plan, image)).isPresent())) {
      Inventory inventory = ownPlan().observed().inventory();
      for (ImagePlan member : release.members()) {
        inventory = inventories.refresh(inventory, member);
      }
      release = planner.plan(spec, inventory);
    }
    if (!ownPlan().hasWork()
        || release.due().stream()
            .anyMatch(plan -> plan.pull().isPresent() && imageFor.apply(plan).isEmpty())) {
      return Optional.empty();
    }
    UpdateDraft draft =
        UpdateDraft.of(
            updater.observer(),
            release,
            plan -> imageFor.apply(plan).map(LocalImage::id),
            due -> due.withGates().stream().map(each -> each.withPullable(pullable)).toList());
    if (!held.containsAll(draft.update().locks()) || !draft.dependencyPulls().isEmpty()) {
      return Optional.empty();
    }
    started = draft;
    watchCanaries();
    return Optional.of(draft.update());
  }

  /**
   * Whether the pull has itself changed what the image's name refers to. That happens if the name
   * is a digest, or if the pull adds a platform to an image in the containerd store. A new plan
   * would then no longer show the change.
   */
  private static boolean pullChangedName(ImagePlan plan, LocalImage pulled) {
    LocalImage before = plan.tag().local();
    return plan.spec().image().digest() != null
        || (before != null && before.id().equals(pulled.id()));
  }

  private void finish(UpdateDraft draft, @Nullable AgentException error) {
    Function<ImagePlan, Outcome> outcomeOf =
        plan -> {
          List<String> done =
              Stream.concat(
                      dependencyPulls.stream().filter(any -> plan.requested().equals(spec.image())),
                      requireNonNull(draft.changes().get(plan.spec().image())).stream())
                  .map(Change::done)
                  .toList();
          if (error == null || error.code() == ErrorCode.HOOK_FAILED_AFTERWARDS) {
            return new Outcome(done, error == null ? draft.refusal() : error);
          }
          return error.code() == ErrorCode.HOOK_DEFERRED ? Outcome.NOTHING : Outcome.failed(error);
        };
    outcome = outcome.then(outcomeOf.apply(ownPlan()));
    otherImages = otherImagesWith(outcomeOf);
  }

  private List<Applied> otherImagesWith(Function<ImagePlan, Outcome> outcomeOf) {
    return release.due().stream()
        .filter(plan -> !plan.requested().equals(spec.image()))
        .map(plan -> new Applied(plan, outcomeOf.apply(plan), List.of()))
        .toList();
  }

  private void watchCanaries() {
    release.due().forEach(plan -> updater.recorder().watchCanary(plan.spec().image()));
  }

  private ImagePlan ownPlan() {
    return release.planOf(spec.image());
  }
}
