package io.github.dockerdigest.plan;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.ImagePlan.ContainerPlan;
import io.github.dockerdigest.plan.ImagePlan.ServicePlan;
import io.github.dockerdigest.plan.ObservedImage.ObservedContainer;
import io.github.dockerdigest.plan.ObservedImage.ObservedService;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.ImageSpec.Origin;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans a rollback to an image's previous {@link Content}. The {@code rollback} command covers
 * every workload that runs the tag's content. An automatic rollback follows a failure during the
 * probation, the first minutes after an update, and covers only the workloads that the agent
 * updated to the failed content.
 */
final class RollbackPlanner {
  private final ImagePlan status;
  private final ObservedImage observed;
  private final RestartScope scope;
  private final boolean byCommand;

  private RollbackPlanner(ImagePlan status) {
    this.status = status;
    this.observed = status.observed();
    this.scope = RestartScope.of(observed);
    this.byCommand = observed.spec().origin() != Origin.PROBATION;
  }

  /** {@code status} is the plan for an update, of which only the statuses are kept. */
  static ImagePlan plan(ImagePlan status) {
    ImageSpec spec = status.spec();
    if (spec.origin() == Origin.ROLLBACK && spec.pin() != null) {
      throw new AgentException(
          ErrorCode.IMAGE_PINNED,
          "%s is pinned to %s; change the pin instead"
              .formatted(spec.image().familiar(), spec.pin()));
    }
    if (spec.origin() == Origin.PROBATION
        && Remedy.of(status.observed()).stream()
            .noneMatch(remedy -> remedy.kind() == Remedy.Kind.ROLL_BACK)) {
      return status.withoutWork();
    }
    ImagePlan plan = new RollbackPlanner(status).plan();
    if (!plan.hasWork() && spec.origin() != Origin.GROUP_ROLLBACK) {
      throw new AgentException(
          ErrorCode.NO_PREVIOUS_IMAGE,
          status.observed().failedProbation().map(failed -> failed.problem() + ", but ").orElse("")
              + "this host keeps no previous content of %s to roll back to; `rollback --to` takes an earlier digest from `docker-digest history`"
                  .formatted(spec.image().familiar()));
    }
    return plan;
  }

  /**
   * The local image that the rollback replaces. The command takes the tag's, unless {@link
   * #inUseInsteadOf} applies. A failed probation and a group's rollback undo an update, so they
   * take its workloads' image, as the tag may have moved.
   */
  static @Nullable LocalImage withdrawn(ObservedImage observed) {
    Optional<LocalImage> tagged =
        Optional.ofNullable(observed.tag()).map(ObservedImage.ObservedTag::local);
    Optional<LocalImage> updated =
        observed.health().stream()
            .filter(each -> !each.workload().isRestartOnly())
            .sorted(
                Comparator.comparing(
                    each -> each.verdict() != WorkloadHealth.Verdict.FAILED_PROBATION))
            .flatMap(each -> Stream.ofNullable(each.image()))
            .findFirst();
    // If the last update only pulled, the workloads' image is that of an earlier one.
    Optional<LocalImage> deployed =
        updated.filter(image -> image.id().equals(observed.record().deployed().last().tagged()));
    return switch (observed.spec().origin()) {
      case PROBATION -> updated.orElse(null);
      case GROUP_ROLLBACK -> deployed.or(() -> tagged).orElse(null);
      default ->
          tagged
              .map(image -> inUseInsteadOf(image, observed).orElse(image))
              .or(() -> deployed)
              .orElse(null);
    };
  }

  /**
   * With {@code --to}, the image that the workloads have if none of them has the tag's, and if it
   * is not the chosen one. What the agent has deployed comes first, as other containers may be
   * outdated on purpose.
   */
  private static Optional<LocalImage> inUseInsteadOf(LocalImage tagged, ObservedImage observed) {
    if (observed.constraints().intervention().rollbackTo() == null) {
      return Optional.empty();
    }
    Predicate<LocalImage> isChosen =
        image -> observed.kept().stream().anyMatch(to -> to.content().sameAs(image.content()));
    RunningImages running =
        RunningImages.of(
            observed.containers().stream().filter(RestartScope.of(observed)::includes));
    if (running.includes(tagged) && !isChosen.test(tagged)) {
      return Optional.empty();
    }
    Stream<LocalImage> updated =
        observed.health().stream()
            .filter(each -> !each.workload().isRestartOnly() && each.image() != null)
            .filter(
                each ->
                    each.verdict() != WorkloadHealth.Verdict.OK
                        || running.includes(requireNonNull(each.image())))
            .sorted(Comparator.comparing(each -> each.verdict() == WorkloadHealth.Verdict.OK))
            .map(each -> requireNonNull(each.image()));
    Stream<LocalImage> startedByHand =
        running.images().stream().anyMatch(isChosen) ? Stream.empty() : running.images().stream();
    return Stream.concat(updated, startedByHand).filter(isChosen.negate()).findFirst();
  }

  private ImagePlan plan() {
    LocalImage current = withdrawn(observed);
    LocalImage previous = current == null ? null : previous(current).orElse(null);
    List<WorkloadHealth> crashedWorkloads =
        previous == null ? List.of() : scope.crashedWorkloads(observed.containers());
    Predicate<ObservedContainer> rollsBack =
        each ->
            current != null
                && previous != null
                && each.runs(current.content())
                && includes(each)
                && mayReturn(each, previous)
                && crashedWorkloads.stream().noneMatch(other -> other.has(each.container().name()));
    return new ImagePlan(
        observed,
        status.tag().with(status.tag().decision().withoutTarget()),
        List.of(),
        status.containers().stream()
            .map(
                each ->
                    new ContainerPlan(
                        each.observed(),
                        each.stale(),
                        each.skipped(),
                        rollsBack.test(each.observed())))
            .toList(),
        status.services().stream()
            .map(
                each ->
                    new ServicePlan(each.observed(), each.decision(), previous(each.observed())))
            .toList(),
        crashedWorkloads,
        false,
        previous);
  }

  /** A container that has never run the older version must not be moved to it. */
  private boolean mayReturn(ObservedContainer each, LocalImage previous) {
    return TagMoves.returnOf(observed.record(), previous).isEmpty()
        || observed.record().deployed().last().find(each.container().name()).isPresent();
  }

  private boolean includes(ObservedContainer each) {
    String name = each.container().name();
    return byCommand
        ? scope.includes(each)
        : observed.health().stream().anyMatch(updated -> updated.has(name))
            && (!each.container().stopped() || scope.hasFailed(name));
  }

  /**
   * The image to restore: what the containers still run if the tag has a newer image, or else the
   * newest of the previous images that were kept for a rollback.
   */
  private Optional<LocalImage> previous(LocalImage current) {
    RunningImages running =
        RunningImages.of(
            observed.containers().stream()
                .filter(each -> byCommand && chosen() == null && scope.includes(each)));
    return Stream.concat(running.insteadOf(current).stream(), observed.kept().stream())
        .filter(image -> observed.record().canRollBackTo(image.content(), current.content()))
        .findFirst();
  }

  private @Nullable Reference previous(ObservedService service) {
    String name = service.service().name();
    Digest chosen = chosen();
    Reference before =
        chosen == null
            ? observed.record().deployed().servicesBefore().get(name)
            : observed.spec().image().pinnedTo(chosen);
    boolean differs =
        before != null
            && before.digest() != null
            && !service.service().digest().equals(Optional.of(before.digest()));
    boolean included =
        byCommand
            || observed.health().stream()
                .anyMatch(
                    each -> each.workload().name().equals(name) && each.deployed().isWatched());
    return differs && included && service.leader() ? before : null;
  }

  /** The digest of {@code --to}, which does not apply to the other images of a group. */
  private @Nullable Digest chosen() {
    return observed.spec().origin() == Origin.ROLLBACK
        ? observed.constraints().intervention().rollbackTo()
        : null;
  }
}
