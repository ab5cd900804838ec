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
import io.github.dockerdigest.spec.Track;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides which workloads follow a version range, and whether they move to a newer tag. */
public final class TagMoves {
  private static final List<PolicyKey<?>> RANGE_KEYS =
      List.of(PolicyKey.TRACK, PolicyKey.INCLUDE_TAGS, PolicyKey.EXCLUDE_TAGS);

  private TagMoves() {}

  /**
   * The workloads of one tag that follow one range.
   *
   * @param range has only the keys that describe the range
   */
  public record Followers(
      UpdatePolicy range, List<ObservedContainer> containers, List<ObservedService> services) {}

  /**
   * A label sets the range for its own workload only. Without workloads, the image's own counts.
   */
  public static List<Followers> followersOf(ImagePlan plan) {
    ObservedImage observed = plan.observed();
    ImageSpec spec = plan.spec();
    Decision decision = plan.tag().decision();
    // A third party may own the name of an image that was built here.
    if (spec.isRollback()
        || spec.pin() != null
        || !spec.ensure().is(Ensure.State.LATEST)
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
    Function<UpdatePolicy, UpdatePolicy> rangeOf = own -> observed.policyFor(own).only(RANGE_KEYS);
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

  /** The plan for the newer tag restarts a workload. A pull alone is no move. */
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
