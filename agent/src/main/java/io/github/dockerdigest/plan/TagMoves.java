package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.ImagePlan.ContainerPlan;
import io.github.dockerdigest.plan.ImagePlan.ServicePlan;
import io.github.dockerdigest.plan.ObservedImage.ObservedContainer;
import io.github.dockerdigest.plan.ObservedImage.ObservedService;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.PuppetSpec;
import io.github.dockerdigest.spec.Track;
import io.github.dockerdigest.spec.UpdatePolicy;
import io.github.dockerdigest.spec.VersionRange;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which workloads follow a version range, and whether they move to a newer tag in it, such
 * as from {@code app:1.0} to {@code app:1.1}. The policy key {@code track} sets the range. A
 * parameter {@code move} is the plan for the newer tag.
 */
public final class TagMoves {
  private TagMoves() {}

  /**
   * The workloads that run the same tag and track the same version range.
   *
   * @param range has only the keys that describe the range
   */
  public record Followers(
      UpdatePolicy range, List<ObservedContainer> containers, List<ObservedService> services) {}

  /**
   * A label sets the range for its own workload only. An image without workloads uses the range in
   * its own policy.
   */
  public static List<Followers> followersOf(ImagePlan plan) {
    ObservedImage observed = plan.observed();
    ImageSpec spec = plan.spec();
    Decision decision = plan.tag().decision();
    // An image that was built here is left alone, as a third party may own its name in a public
    // registry.
    if (spec.isRollback()
        || (promotedFor(spec).isEmpty()
            && (spec.pin() != null || !spec.ensure().is(Ensure.State.LATEST)))
        || decision.status() == Status.LOCAL) {
      return List.of();
    }
    RestartScope scope = RestartScope.of(observed);
    List<ObservedContainer> containers =
        observed.containers().stream()
            .filter(
                each ->
                    !each.container().stopped()
                        && !scope.skips(each)
                        && each.container().previousTag().isEmpty())
            .toList();
    List<UpdatePolicy> labels =
        Stream.concat(
                containers.stream().map(ObservedContainer::labels),
                observed.services().stream().map(ObservedService::labels))
            .toList();
    Function<UpdatePolicy, UpdatePolicy> rangeOf =
        own -> observed.policyFor(own).only(VersionRange.KEYS);
    return (labels.isEmpty() ? List.of(UpdatePolicy.EMPTY) : labels)
        .stream()
            .map(rangeOf)
            .filter(range -> range.get(PolicyKey.TRACK) != Track.NONE)
            .distinct()
            .map(
                range ->
                    new Followers(
                        range,
                        containers.stream()
                            .filter(each -> rangeOf.apply(each.labels()).equals(range))
                            .toList(),
                        observed.services().stream()
                            .filter(each -> rangeOf.apply(each.labels()).equals(range))
                            .toList()))
            .toList();
  }

  /** The only tag, with its digest, that a staged rollout lets the workloads move to. */
  public static Optional<Reference> promotedFor(ImageSpec spec) {
    return Optional.ofNullable(spec.puppet()).map(PuppetSpec::promoted);
  }

  /**
   * Pins the spec of a newer tag if a staged rollout has promoted exactly that tag. A pinned digest
   * overrides the quarantine, so a digest that this host has rolled back is not pinned.
   *
   * @param resource the attributes of the declared tag
   * @param record what is stored about the newer tag
   */
  public static ImageSpec pinIfPromoted(
      ImageSpec spec, @Nullable PuppetSpec resource, ImageRecord record) {
    Reference promoted = resource == null ? null : resource.promoted();
    if (resource == null
        || promoted == null
        || spec.isRollback()
        || !promoted.tagOnly().equals(Optional.of(spec.image()))
        || record.quarantine().stream().anyMatch(bad -> bad.digest().equals(promoted.digest()))) {
      return spec;
    }
    PuppetSpec pinned = resource.forNewerTag(new Ensure(Ensure.State.DIGEST, promoted.digest()));
    return new ImageSpec(
        spec.image(),
        spec.caller(),
        spec.origin(),
        List.of(),
        spec.withStored(pinned).selection(),
        pinned,
        spec.policy());
  }

  /**
   * Reports a new tag as held while it has the old tag's content and a staged rollout has no digest
   * for this host yet, which the rollout expresses as {@code ensure => present}.
   */
  public static ImagePlan heldUntilPromoted(ImagePlan plan) {
    PuppetSpec puppet = plan.spec().puppet();
    if (puppet == null
        || !puppet.staged()
        || !puppet.ensure().is(Ensure.State.PRESENT)
        || plan.tag().decision().reason() != Reason.PINNED) {
      return plan;
    }
    ImagePlan held =
        new ImagePlan(
            plan.observed(),
            plan.tag()
                .with(
                    Decision.held(Reason.DECLARED, "its rollout has no digest for this host yet")),
            plan.tagsToMove(),
            plan.containers(),
            plan.services(),
            plan.crashedWorkloads(),
            plan.restartsHeld(),
            plan.rollbackTo());
    return held.runningTag().isPresent() ? held : plan;
  }

  /** Whether this run moves a workload to the newer tag. A pull alone does not count. */
  public static boolean isDue(ImagePlan move) {
    return holdOf(move).isEmpty()
        && (!move.containersDue().isEmpty() || !move.servicesDue().isEmpty());
  }

  /** Whether the newer tag has the content that runs already, so that it is no update. */
  public static boolean changesNothing(ImagePlan move) {
    return move.tag().decision().status() == Status.CURRENT
        && move.containers().stream().noneMatch(ContainerPlan::stale)
        && move.services().stream().noneMatch(ServicePlan::stale);
  }

  static Optional<Decision> holdOf(ImagePlan move) {
    return Stream.concat(
            Stream.of(move.tag().decision()), move.services().stream().map(ServicePlan::decision))
        .filter(decision -> decision.status() == Status.HELD)
        .findFirst();
  }

  /** The older tag that a rollback returns to, if the content that it restores came from there. */
  static Optional<Reference> returnOf(ImageRecord record, @Nullable LocalImage restored) {
    return Optional.ofNullable(record.relations().previousTag())
        .filter(
            previous ->
                previous.isTracked() && restored != null && restored.id().equals(previous.id()))
        .map(PreviousTag::name);
  }
}
