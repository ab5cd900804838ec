package io.github.dockerdigest.reconcile;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.execute.Puller;
import io.github.dockerdigest.execute.UpdateRunner;
import io.github.dockerdigest.execute.UpdateRunner.Result;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.observe.DueWorkloads;
import io.github.dockerdigest.observe.Observer;
import io.github.dockerdigest.plan.Change;
import io.github.dockerdigest.plan.ComposeDependencies;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.Planner;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.plan.UpdatePlanner;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.workload.InventoryReader;
import io.github.dockerdigest.workload.WorkloadDrivers;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Applies the plan for one image. It pulls without a lock. Then it takes the locks, observes and
 * plans again, and executes only that second plan.
 */
public record Updater(
    Observer observer,
    WorkloadDrivers drivers,
    Puller puller,
    UpdateRunner runner,
    Recovery recovery,
    Recorder recorder) {

  /** An attempt ends early if the plan changes between the pull and the locks. */
  private static final int ATTEMPTS = 5;

  /** The plan that was executed last, and what came of it. */
  public record Applied(ImagePlan plan, Outcome outcome) {}

  /** An update before it runs. */
  private record Draft(Update update, List<Change> changes, @Nullable AgentException refusal) {}

  /** Finds the same steps and refusals as {@link #apply}, and changes nothing. */
  PlannedUpdate preview(ImagePlan plan) {
    List<String> images = List.of(plan.spec().image().toString());
    try {
      puller.verify(plan);
      Draft draft = draftBeforePull(plan);
      return new PlannedUpdate(
          images, draft.update().hooks().around(draft.changes()), draft.refusal());
    } catch (AgentException refusal) {
      return new PlannedUpdate(images, List.of(), refusal);
    }
  }

  Applied apply(ImageSpec spec, ImagePlan plan) {
    return apply(spec, plan, () -> {});
  }

  /**
   * Starts each plan on a thread of its own, so that a stalled pull holds up no unrelated image. An
   * image is pulled at once, and updated after those that its containers depend on.
   */
  public Map<ImageSpec, CompletableFuture<Applied>> applyInOrder(Map<ImageSpec, ImagePlan> plans) {
    ComposeDependencies dependencies = ComposeDependencies.of(plans.values());
    Function<ImageSpec, List<Container>> due =
        spec -> requireNonNull(plans.get(spec)).containersDue();
    Map<ImageSpec, CompletableFuture<Applied>> started = new LinkedHashMap<>();
    for (ImageSpec spec : dependencies.sort(List.copyOf(plans.keySet()), due)) {
      Map<ImageSpec, CompletableFuture<Applied>> awaited = new LinkedHashMap<>(started);
      awaited.keySet().removeIf(other -> !dependencies.dependOn(due.apply(spec), due.apply(other)));
      started.put(
          spec,
          Threads.start(
              () ->
                  apply(
                      spec,
                      requireNonNull(plans.get(spec)),
                      () -> awaited.forEach((other, update) -> await(spec, other, update)))));
    }
    return started;
  }

  private static void await(
      ImageSpec spec, ImageSpec dependency, CompletableFuture<Applied> update) {
    if (!update.isDone()) {
      LoggerFactory.getLogger(Updater.class)
          .info(
              "the update of {} is waiting for that of {}, which it depends on",
              spec.image().familiar(),
              dependency.image().familiar());
      Threads.join(update);
    }
  }

  /** {@code plan} was made for {@code spec}, some time ago. */
  private Applied apply(ImageSpec spec, ImagePlan plan, Runnable afterPull) {
    Run run = new Run(spec, plan);
    try {
      run.reconcile(afterPull);
    } catch (AgentException error) {
      run.outcome = run.outcome.then(Outcome.failed(error));
    }
    return new Applied(run.plan, run.outcome);
  }

  private Draft draftBeforePull(ImagePlan plan) {
    // The image has no id yet. This update is never run, so its digest can stand in.
    return draft(plan, plan.pull().map(ImageVersion::digest).orElse(null), DueWorkloads::workloads);
  }

  private Draft draft(
      ImagePlan plan, @Nullable Digest pulled, Function<DueWorkloads, List<Workload>> workloads) {
    DueWorkloads due = DueWorkloads.of(observer, drivers, plan);
    Update update =
        UpdatePlanner.plan(due.remainingPlan(), workloads.apply(due), pulled)
            .withRelatedLocks(due.relatedLocks());
    return new Draft(
        drivers.withHooksPrepared(update),
        Change.of(due.remainingPlan(), due.workloads()),
        due.refusal());
  }

  private final class Run {
    private final ImageSpec spec;
    private final InventoryReader inventories = new InventoryReader(observer.engine());
    private ImagePlan plan;
    private Outcome outcome = Outcome.NOTHING;
    private @Nullable Draft started;

    Run(ImageSpec spec, ImagePlan plan) {
      this.spec = spec;
      this.plan = plan;
    }

    void reconcile(Runnable afterPull) {
      Set<String> locks = Set.of(Update.lockOf(spec.image()));
      AgentException failedBesideOthers = null;
      for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (recovery.anyUnfinished(locks) || attempt > 0) {
          outcome = outcome.then(recovery.resumeAll(locks));
          outcome.requireSuccess();
          replan(inventories.all());
        }
        if (!plan.hasWork()) {
          outcome = outcome.then(new Outcome(List.of(), failedBesideOthers));
          return;
        }
        Update planned = draftBeforePull(plan).update();
        locks = planned.locks();
        Optional<LocalImage> pulled = puller.pull(plan);
        afterPull.run();
        Set<Digest> pullable = puller.pullableOldImages(plan);
        // A job must not run twice, and a rollback takes the tag off an image that was built here.
        boolean lastTry =
            failedBesideOthers != null
                || !plan.jobs().isEmpty()
                || plan.tag().decision().status() == Status.LOCAL;
        Optional<Result> result =
            runner.run(planned, lastTry, () -> replanWithLocks(planned.locks(), pulled, pullable));
        if (result.isPresent()) {
          recorder.watchCanary(spec.image());
          if (!result.get().retryAlone()) {
            finish(requireNonNull(started), result.get());
            return;
          }
          failedBesideOthers = result.get().error();
        }
      }
      throw new AgentException(
          ErrorCode.UPDATE_CONFLICT,
          "could not update %s: its tag or its workloads keep changing; try again later"
              .formatted(spec.image().familiar()));
    }

    /** Empty if the new plan has no work, or needs another pull or other locks. */
    private Optional<Update> replanWithLocks(
        Set<String> held, Optional<LocalImage> pulled, Set<Digest> pullable) {
      if (recovery.anyUnfinished(held)) {
        return Optional.empty();
      }
      if (pulled.filter(this::isUnderItsNameAlready).isEmpty()) {
        replan(inventories.refresh(plan.observed().inventory(), plan.spec()));
      }
      Optional<LocalImage> usable =
          plan.pull()
              .flatMap(target -> pulled.filter(image -> image.content().sameAs(target.content())));
      if (!plan.hasWork() || (plan.pull().isPresent() && usable.isEmpty())) {
        return Optional.empty();
      }
      Draft draft =
          draft(
              plan,
              usable.map(LocalImage::id).orElse(null),
              due -> due.withGates().stream().map(each -> each.withPullable(pullable)).toList());
      if (!held.containsAll(draft.update().locks())) {
        return Optional.empty();
      }
      started = draft;
      recorder.watchCanary(spec.image());
      return Optional.of(draft.update());
    }

    /**
     * A pull changes what a name refers to if the name is a digest, or if it adds a platform to an
     * image in the containerd store. A new plan would no longer show that change.
     */
    private boolean isUnderItsNameAlready(LocalImage pulled) {
      LocalImage before = plan.tag().local();
      return spec.image().digest() != null || (before != null && before.id().equals(pulled.id()));
    }

    private void replan(Inventory inventory) {
      Observer same = plan.observed().host().offline() ? observer.offline() : observer;
      plan = Planner.plan(same.observe(spec, inventory));
    }

    private void finish(Draft draft, Result result) {
      AgentException error = result.error();
      List<String> done = draft.changes().stream().map(Change::done).toList();
      if (error == null) {
        outcome = outcome.then(new Outcome(done, draft.refusal()));
      } else if (error.code() == ErrorCode.HOOK_FAILED_AFTERWARDS) {
        outcome = outcome.then(new Outcome(done, error));
      } else if (error.code() != ErrorCode.HOOK_DEFERRED) {
        outcome = outcome.then(Outcome.failed(error));
      }
    }
  }
}
