package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.Selection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the image that a tag is set back to if its update fails. Images are compared by {@link
 * Content}, and a container is "due" if this run restarts it.
 */
public final class RollbackTarget {
  private RollbackTarget() {}

  /** The image's id. Null if the tag stays where the update puts it. */
  static @Nullable Digest of(ImagePlan plan, List<Workload> workloads) {
    LocalImage local = plan.tag().local();
    Selection selection = RestartScope.of(plan.observed()).selection();
    RunningImages selected = RunningImages.of(plan, selection::includes).orCrashed(plan);
    Optional<Digest> running =
        Optional.ofNullable(local).flatMap(selected::insteadOf).map(LocalImage::id);
    Optional<Digest> previous = running.or(() -> imageOfDueContainer(plan));
    if (previous.isEmpty() && plan.spec().policy().get(PolicyKey.ROLLBACK)) {
      // Skip the workloads that lost their container in a crash: they are down already.
      workloads.stream()
          .filter(
              workload -> plan.fromRecord().stream().noneMatch(each -> each.has(workload.name())))
          .forEach(RollbackTarget::requireNotCreatedFromTag);
    }
    // If someone else has moved the tag, a rollback restores what the containers run. But if other
    // containers run the tag's image well, the failure of an outdated one must not move the tag.
    boolean tagIsGood =
        local != null
            && workloads.stream().noneMatch(Workload::isCreatedFromTag)
            && RunningImages.of(plan, any -> true).includes(local);
    if (local != null && plan.pull().isPresent()) {
      if (!tagIsGood && running.isPresent()) {
        return running.get();
      }
      return isTagUnverified(plan)
          ? usedImages(plan)
              .findFirst()
              .map(LocalImage::id)
              .orElse(plan.observed().record().deployed().last().tagged())
          : local.id();
    }
    return tagIsGood ? null : previous.orElse(null);
  }

  /**
   * Whether the local tag has content that needs a signature and has none, and that was neither
   * deployed by the agent nor run here. A rollback checks no signature, so it must never restore
   * such content.
   */
  static boolean isTagUnverified(ImagePlan plan) {
    Signatures signatures = plan.observed().constraints().signatures();
    return signatures.required()
        && signatures.signer(plan.tag().localDigest()).isEmpty()
        && isTagUnused(plan);
  }

  /** Whether someone else has put content under the local tag that no container has run. */
  public static boolean isTagUnused(ImagePlan plan) {
    LocalImage local = plan.tag().local();
    return local != null
        && !local.id().equals(plan.observed().record().deployed().last().tagged())
        && usedImages(plan).noneMatch(image -> image.content().sameAs(local.content()));
  }

  /**
   * The images that the image's containers run or have run, except those that are quarantined after
   * a failure.
   */
  static Stream<LocalImage> usedImages(ImagePlan plan) {
    return Stream.concat(
            plan.observed().containers().stream()
                .filter(each -> !each.container().neverStarted())
                .sorted(Comparator.comparing(each -> each.container().stopped()))
                .flatMap(each -> Stream.ofNullable(each.image())),
            plan.fromRecord().stream().flatMap(each -> Stream.ofNullable(each.image())))
        .filter(image -> !plan.observed().record().quarantines(image.content()));
  }

  private static Optional<Digest> imageOfDueContainer(ImagePlan plan) {
    return plan.containers().stream()
        .filter(each -> each.due() && each.observed().image() != null)
        .map(each -> each.container().imageId())
        .findFirst();
  }

  private static void requireNotCreatedFromTag(Workload workload) {
    if (workload.isCreatedFromTag()) {
      throw new AgentException(
          ErrorCode.NO_ROLLBACK_IMAGE,
          "will not restart container %s: the engine no longer has its image, so it could not be rolled back; restart it by hand once"
              .formatted(workload.name()));
    }
  }
}
