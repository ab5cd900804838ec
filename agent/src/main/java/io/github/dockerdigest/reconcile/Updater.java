package io.github.dockerdigest.reconcile;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.execute.Puller;
import io.github.dockerdigest.execute.UpdateRunner;
import io.github.dockerdigest.observe.Observer;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.Release;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.workload.Unhealthy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * Applies plans in the order of their dependencies. Each includes its {@link Release}, the images
 * that are updated together.
 */
public record Updater(
    ReleasePlanner releases,
    Puller puller,
    UpdateRunner runner,
    Recovery recovery,
    Recorder recorder) {
  Observer observer() {
    return releases.observer();
  }

  public UpdateOrder order() {
    return new UpdateOrder(releases);
  }

  Updater with(ReleasePlanner other) {
    return new Updater(other, puller, runner, recovery, recorder);
  }

  /** Finds the same steps and refusals as {@link #apply}, and changes nothing. */
  PlannedUpdate preview(ImageSpec spec, ImagePlan plan) {
    try {
      Release release = releases.releaseOf(spec, plan);
      release.due().forEach(puller::verify);
      return release.due().isEmpty()
          ? PlannedUpdate.of(spec.image(), List.of(), null)
          : PlannedUpdate.of(UpdateDraft.beforePull(observer(), release));
    } catch (AgentException refusal) {
      return PlannedUpdate.of(spec.image(), List.of(), refusal);
    }
  }

  /** The previews of the updates that {@link #applyInOrder} would make, in its order. */
  List<PlannedUpdate> previewInOrder(Map<ImageSpec, ImagePlan> plans) {
    List<PlannedUpdate> previews = new ArrayList<>();
    List<ImageSpec> specs = List.copyOf(order().of(plans).keySet());
    for (PlannedUpdate preview :
        Threads.map(
            specs,
            Reconciler.CONCURRENT_CHECKS,
            spec -> preview(spec, requireNonNull(plans.get(spec))))) {
      if (previews.stream().noneMatch(earlier -> earlier.images().containsAll(preview.images()))) {
        previews.add(preview);
      }
    }
    return previews;
  }

  /**
   * Several threads may call this at once. {@code plan} was made for {@code spec}, some time ago.
   */
  public Applied apply(ImageSpec spec, ImagePlan plan) {
    return new ReleaseRun(this, spec, plan).apply(() -> {});
  }

  /**
   * Starts each plan on a thread of its own, so that a stalled pull holds up no unrelated image. An
   * image is pulled at once, and updated after the images that its containers depend on.
   */
  public Map<ImageSpec, CompletableFuture<Applied>> applyInOrder(Map<ImageSpec, ImagePlan> plans) {
    return applyInOrder(plans, List.of());
  }

  /** Updates the agent's own container last, after these plans and the {@code running} updates. */
  public Map<ImageSpec, CompletableFuture<Applied>> applyInOrder(
      Map<ImageSpec, ImagePlan> plans, List<CompletableFuture<?>> running) {
    Map<ImageSpec, ImagePlan> ownLast = new LinkedHashMap<>(plans);
    List<ImageSpec> own =
        plans.keySet().stream()
            .filter(spec -> replacesAgent(requireNonNull(plans.get(spec))))
            .toList();
    own.forEach(spec -> ownLast.put(spec, requireNonNull(ownLast.remove(spec))));
    Map<ImageSpec, CompletableFuture<Applied>> started = new LinkedHashMap<>();
    order()
        .of(ownLast)
        .forEach(
            (spec, waits) -> {
              Optional<CompletableFuture<Applied>> leader = waits.leader().map(started::get);
              Map<ImageSpec, CompletableFuture<Applied>> awaited = new LinkedHashMap<>();
              waits.dependencies().forEach(other -> awaited.put(other, started.get(other)));
              List<CompletableFuture<?>> earlier =
                  own.contains(spec)
                      ? Stream.concat(running.stream(), started.values().stream()).toList()
                      : List.of();
              ReleaseRun run = new ReleaseRun(this, spec, requireNonNull(plans.get(spec)));
              started.put(
                  spec,
                  Threads.start(
                      () ->
                          leader
                              .flatMap(update -> partOf(spec, Threads.join(update)))
                              .orElseGet(() -> run.apply(() -> awaitAll(spec, earlier, awaited)))));
            });
    return started;
  }

  public boolean replacesAgent(ImagePlan plan) {
    return runner.drivers().updater().isNeededFor(plan);
  }

  private static void awaitAll(
      ImageSpec spec,
      List<CompletableFuture<?>> earlier,
      Map<ImageSpec, CompletableFuture<Applied>> dependencies) {
    earlier.forEach(Threads::join);
    dependencies.forEach((other, update) -> await(spec, other, update));
  }

  private static Optional<Applied> partOf(ImageSpec spec, Applied applied) {
    return applied.all().filter(each -> each.plan().requested().equals(spec.image())).findFirst();
  }

  /** As in {@code compose up}, a dependency that fails stops its dependants. */
  private static void await(
      ImageSpec spec, ImageSpec dependency, CompletableFuture<Applied> update) {
    String image = spec.image().familiar();
    String other = dependency.image().familiar();
    if (!update.isDone()) {
      LoggerFactory.getLogger(Updater.class)
          .info("the update of {} is waiting for that of {}, which it depends on", image, other);
    }
    Outcome outcome = Threads.join(update).outcome();
    if (outcome.error() instanceof Unhealthy
        || (outcome.error() != null && outcome.changes().isEmpty())) {
      throw new AgentException(
          ErrorCode.UPDATE_HELD,
          "did not update %s: it depends on %s, whose update has failed; it follows once that passes or is held, unless both are in a group"
              .formatted(image, other));
    }
  }
}
