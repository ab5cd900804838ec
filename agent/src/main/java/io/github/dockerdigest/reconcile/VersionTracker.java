package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.observe.Observer;
import io.github.dockerdigest.observe.TrackedTags;
import io.github.dockerdigest.plan.Holds;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.Planner;
import io.github.dockerdigest.plan.TagMoves;
import io.github.dockerdigest.plan.Tracking;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.PuppetSpec;
import io.github.dockerdigest.state.State;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans an image whose policy key {@code track} may move its workloads to newer tags, such as from
 * {@code app:1.0} to {@code app:1.1}. A newer tag is planned as an image of its own that takes over
 * the workloads, so {@link Holds} and health checks apply as in any other update.
 */
record VersionTracker(Observer observer, State state) {

  /**
   * The plan for {@code spec}, for a tag that its workloads have moved to, or for their next move.
   *
   * @param planned the tags that this run plans anyway
   */
  ImagePlan plan(ImageSpec spec, Inventory inventory, Set<Reference> planned) {
    Reference image = spec.image();
    PuppetSpec resource = resourceOf(spec);
    List<Reference> movedTo =
        spec.isRollback()
            ? List.of()
            : new TrackedTags(state.images(), inventory)
                .of(image).stream().filter(tag -> !planned.contains(tag)).toList();
    boolean needsOwnTag =
        movedTo.isEmpty()
            || inventory.uses(image)
            || !spec.localTags().isEmpty()
            || !spec.related().containers().isEmpty();
    List<ImagePlan> plans =
        Stream.concat(
                Stream.of(spec)
                    .filter(any -> needsOwnTag)
                    .map(own -> observer.observe(pinIfPromoted(own, resource), inventory)),
                movedTo.stream()
                    .map(
                        tag ->
                            observer.observe(
                                pinIfPromoted(spec.forNewerTag(tag), resource),
                                inventory,
                                Tracking.of(image, image))))
            .map(
                observed -> withNewerTags(spec, TagMoves.heldUntilPromoted(Planner.plan(observed))))
            .toList();
    // Only one plan is returned for all these tags, so prefer one that needs attention.
    return Stream.<Predicate<ImagePlan>>of(
            ImagePlan::hasWork,
            plan -> plan.workloadFailure().or(plan::error).isPresent(),
            ImagePlan::isBehind)
        .flatMap(needsAttention -> plans.stream().filter(needsAttention))
        .findFirst()
        .orElse(plans.get(0));
  }

  private ImagePlan withNewerTags(ImageSpec requested, ImagePlan current) {
    NewerTagSearch search = new NewerTagSearch(observer, state, requested, current);
    return TagMoves.followersOf(current).stream()
        .flatMap(followers -> search.moveForThisRun(followers).stream())
        .findFirst()
        .orElseGet(search::result);
  }

  /**
   * The attributes of the image's Puppet resource. Callers other than Puppet get the stored ones,
   * which for a newer tag are stored under the tag that the user wrote.
   */
  private @Nullable PuppetSpec resourceOf(ImageSpec spec) {
    if (spec.puppet() != null) {
      return spec.puppet();
    }
    ImageRecord record = state.images().get(spec.image());
    return record.puppet() == null
        ? state.images().get(record.declared()).puppet()
        : record.puppet();
  }

  private ImageSpec pinIfPromoted(ImageSpec spec, @Nullable PuppetSpec resource) {
    return TagMoves.pinIfPromoted(spec, resource, state.images().get(spec.image()));
  }
}
