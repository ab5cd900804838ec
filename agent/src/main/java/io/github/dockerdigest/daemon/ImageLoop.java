package io.github.dockerdigest.daemon;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.reconcile.Applied;
import io.github.dockerdigest.reconcile.Fact;
import io.github.dockerdigest.reconcile.ImageReport;
import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.reconcile.Recorder;
import io.github.dockerdigest.reconcile.Request;
import io.github.dockerdigest.reconcile.Target;
import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.ImageSpec;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs the resident agent's checks of all images. A registry request is sent only for an image that
 * is due (its interval has passed, or a webhook named it), and only such an image can be updated.
 * Updates run in the background, so a stalled pull delays no other image. One thread calls this
 * class.
 */
final class ImageLoop {
  /**
   * Kept low: no client waits for a check, and each image in progress uses the memory of three
   * threads.
   */
  private static final int CONCURRENT_CHECKS = 8;

  /** One image's report, and whether its registry was asked for it. */
  record Result(ImageReport report, boolean askedRegistry) {}

  private final WorkQueue workQueue;
  private final Map<Reference, CompletableFuture<ImageReport>> updates = new ConcurrentHashMap<>();

  /** The images that became due during their own update, and must be checked when it ends. */
  private final Set<Reference> dueAgain = ConcurrentHashMap.newKeySet();

  ImageLoop(WorkQueue workQueue) {
    this.workQueue = workQueue;
  }

  /**
   * Checks all images once. Throws if the Docker engine is unavailable.
   *
   * @param previous the reports of the last check, by image
   */
  List<Result> run(Reconciler base, Predicate<Reference> due, Map<String, ImageReport> previous) {
    // Collected before the containers are listed, so that the listing shows each update's result.
    Map<Reference, ImageReport> finished = finished();
    Inventory inventory = base.inventory();
    List<Target> targets = base.targets(Request.allImages(Caller.RESIDENT), inventory);
    // If the engine has failed the listing, the next check reports these updates.
    updates.keySet().removeAll(finished.keySet());
    Reconciler reconciler = base.withRunImages(Target.specsOf(targets));
    Map<ImageSpec, ImagePlan> toApply = new ConcurrentHashMap<>();
    List<Result> results =
        Threads.map(
            targets,
            CONCURRENT_CHECKS,
            target -> {
              if (!(target instanceof Target.Image image)) {
                return new Result(((Target.Reported) target).report(), false);
              }
              Reference name = image.spec().image();
              if (finished.containsKey(name)) {
                if (dueAgain.remove(name) || due.test(name)) {
                  workQueue.pushed(List.of(name));
                }
                return new Result(finished.get(name), true);
              }
              return check(
                  reconciler,
                  image.spec(),
                  inventory,
                  due.test(name),
                  previous.get(target.name()),
                  toApply);
            });
    start(reconciler, toApply);
    Recorder recorder = reconciler.recorder();
    recorder.canary().watch(recorder.state().images().all());
    recorder.recordFact(results.stream().map(Result::report).toList(), Fact.Scope.ALL_IMAGES);
    return results;
  }

  /** Without an engine, the images in the settings are still resolved. */
  static List<Result> runWithoutEngine(
      AgentException noEngine,
      Resolver resolver,
      Collection<Reference> images,
      Predicate<Reference> due,
      Map<String, ImageReport> previous) {
    return Threads.map(
        images,
        CONCURRENT_CHECKS,
        image -> {
          ImageReport before = previous.get(image.toString());
          if (before != null && !due.test(image)) {
            return new Result(before, false);
          }
          try {
            return new Result(
                ImageReport.failed(image, noEngine)
                    .withRemoteDigest(resolver.open(image).resolve()),
                true);
          } catch (AgentException error) {
            return new Result(ImageReport.failed(image, error), true);
          }
        });
  }

  private Result check(
      Reconciler reconciler,
      ImageSpec spec,
      Inventory inventory,
      boolean due,
      @Nullable ImageReport before,
      Map<ImageSpec, ImagePlan> toApply) {
    if (updates.containsKey(spec.image()) && before != null) {
      if (due) {
        dueAgain.add(spec.image());
      }
      return new Result(before, false);
    }
    try {
      if (!due && before != null && before.platform() != null) {
        ImageReport now = ImageReport.of(reconciler.offline().plan(spec, inventory));
        if (isStillValid(before, now)) {
          return new Result(before.withWorkloadsOf(now), false);
        }
      }
      ImagePlan plan = reconciler.plan(spec, inventory);
      if (due && plan.hasWork() && !updates.containsKey(spec.image())) {
        if (reconciler.updater().order().hasOrderConstraints(plan)
            || reconciler.updater().replacesAgent(plan)) {
          toApply.put(spec, plan);
        } else {
          start(reconciler, Map.of(spec, plan));
        }
        // Keep the last error until this new attempt succeeds. Otherwise every check would report
        // that the agent has recovered.
        if (before != null
            && before.error() != null
            && before.status() == plan.decisionToReport().status()) {
          return new Result(before, true);
        }
      }
      return new Result(ImageReport.of(plan), true);
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException error) {
      return new Result(ImageReport.failed(spec.image(), error), true);
    }
  }

  /**
   * Whether the last report is still correct, although another process may have finished an update
   * since. {@code now} was computed from the cached digest, without a registry request.
   */
  private static boolean isStillValid(ImageReport before, ImageReport now) {
    Predicate<ImageReport> hasFailed =
        report -> report.reason() == Reason.QUARANTINED || report.reason() == Reason.RETRY;
    return Objects.equals(before.localDigest(), now.localDigest())
        && before
            .workloads(ImageReport.Workload::down)
            .equals(now.workloads(ImageReport.Workload::down))
        && (before.error() != null || hasFailed.test(before) == hasFailed.test(now));
  }

  private void start(Reconciler reconciler, Map<ImageSpec, ImagePlan> plans) {
    reconciler
        .updater()
        .applyInOrder(plans, List.copyOf(updates.values()))
        .forEach((spec, update) -> track(reconciler, spec, update));
  }

  private void track(Reconciler reconciler, ImageSpec spec, CompletableFuture<Applied> update) {
    CompletableFuture<ImageReport> report = new CompletableFuture<>();
    updates.put(spec.image(), report);
    Threads.daemon(
            () -> {
              report.complete(reportOf(reconciler, spec, update));
              workQueue.engineChanged();
            })
        .start();
  }

  private static ImageReport reportOf(
      Reconciler reconciler, ImageSpec spec, CompletableFuture<Applied> update) {
    try {
      return reconciler.reportAfter(spec, Threads.join(update), reconciler::inventory);
    } catch (RuntimeException | Error bug) {
      return ImageReport.failed(
          spec.image(), AgentException.unexpected(new IllegalStateException(bug)));
    }
  }

  private Map<Reference, ImageReport> finished() {
    Map<Reference, ImageReport> finished = new HashMap<>();
    updates.forEach(
        (image, update) -> {
          if (update.isDone()) {
            finished.put(image, update.join());
          }
        });
    return finished;
  }
}
