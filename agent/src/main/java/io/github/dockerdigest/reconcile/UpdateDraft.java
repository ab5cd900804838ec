package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.observe.DependencyPull;
import io.github.dockerdigest.observe.Observer;
import io.github.dockerdigest.observe.WorkloadsToRestart;
import io.github.dockerdigest.plan.Change;
import io.github.dockerdigest.plan.ComposeDependencies;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.Release;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.plan.UpdatePlanner;
import io.github.dockerdigest.plan.Workload;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The update for a {@link Release} (the images that are updated together), before it runs.
 *
 * @param changes what the update does, for each image
 * @param dependencyPulls what must be pulled first, besides the release's own images
 * @param refusal why some workloads are left out
 */
record UpdateDraft(
    Update update,
    Map<Reference, List<Change>> changes,
    List<DependencyPull> dependencyPulls,
    @Nullable AgentException refusal) {
  /**
   * Finds the steps and the refusals. The result must not be run: an image that is not pulled yet
   * has no id, so its digest is used as a placeholder.
   */
  static UpdateDraft beforePull(Observer observer, Release release) {
    return of(
        observer,
        release,
        plan -> plan.pull().map(ImageVersion::digest),
        WorkloadsToRestart::workloads);
  }

  /**
   * Throws if nothing can be updated. Several images are updated with all their workloads, or not
   * at all.
   *
   * @param pulled the id of the image that was pulled for a plan
   */
  static UpdateDraft of(
      Observer observer,
      Release release,
      Function<ImagePlan, Optional<Digest>> pulled,
      Function<WorkloadsToRestart, List<Workload>> workloadsOf) {
    release.requireConsistentOrder();
    List<ImagePlan> plans = release.due();
    List<WorkloadsToRestart> perImage =
        plans.stream().map(plan -> WorkloadsToRestart.of(observer, plan)).toList();
    if (plans.size() > 1 && !plans.get(0).spec().isRollback()) {
      perImage.forEach(WorkloadsToRestart::requireNoneRefused);
    }
    List<Update> parts =
        perImage.stream()
            .map(
                each ->
                    UpdatePlanner.plan(
                            each.remainingPlan(),
                            workloadsOf.apply(each),
                            pulled.apply(each.remainingPlan()).orElse(null))
                        .withRelatedLocks(each.relatedLocks()))
            .toList();
    Update update =
        UpdatePlanner.combine(
            parts, new ComposeDependencies(plans.get(0).observed().inventory().containers()));
    Map<Reference, List<Change>> changes = new LinkedHashMap<>();
    for (int index = 0; index < perImage.size(); index++) {
      Event event = update.images().get(index).event();
      List<Workload> own =
          update.workloads().stream()
              .filter(each -> event.workloads().contains(each.name()))
              .toList();
      changes.put(event.image(), Change.of(perImage.get(index).remainingPlan(), own));
    }
    return new UpdateDraft(
        observer.drivers().withHooksPrepared(update),
        changes,
        perImage.stream().flatMap(each -> each.dependencyPulls().stream()).distinct().toList(),
        perImage.stream()
            .flatMap(each -> Stream.ofNullable(each.refusal()))
            .findFirst()
            .orElse(null));
  }

  /** All changes and hooks, in the order in which they run. */
  List<Change> steps() {
    List<String> workloads = update.workloads().stream().map(Workload::name).toList();
    return update
        .hooks()
        .around(
            Stream.concat(
                    dependencyPulls.stream().map(DependencyPull::change),
                    changes.values().stream().flatMap(List::stream))
                .sorted(Comparator.comparing(change -> workloads.indexOf(change.target())))
                .toList());
  }
}
