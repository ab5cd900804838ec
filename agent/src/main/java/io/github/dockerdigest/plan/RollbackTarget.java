package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.Selection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the image that a tag is set back to if its update fails. Images are compared by {@link
 * Content}, and a container is "due" if this run restarts it.
 */
final class RollbackTarget {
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
          .filter(workload -> !workload.isRestartOnly())
          .filter(
              workload ->
                  plan.crashedWorkloads().stream().noneMatch(each -> each.has(workload.name())))
          .forEach(RollbackTarget::requireNotCreatedFromTag);
    }
    // If someone else has moved the tag, a rollback restores what the containers run. But if other
    // containers run the tag's image well, the failure of an outdated one must not move the tag.
    boolean tagIsGood =
        local != null
            && workloads.stream().noneMatch(Workload::isCreatedFromTag)
            && RunningImages.of(plan, any -> true).includes(local);
    if (local != null && plan.pull().isPresent()) {
      return running.isPresent() && !tagIsGood ? running.get() : unlessUntrusted(local, plan);
    }
    return tagIsGood ? null : previous.orElse(null);
  }

  /** The id of {@code tagged}, the image under the tag, if a rollback may restore it. */
  static @Nullable Digest unlessUntrusted(LocalImage tagged, ImagePlan plan) {
    return plan.observed().constraints().signatures().untrustedTag()
        ? new UsedImages(plan.observed()).lastId()
        : tagged.id();
  }

  private static Optional<Digest> imageOfDueContainer(ImagePlan plan) {
    boolean signaturesRequired = plan.observed().constraints().signatures().required();
    return plan.containers().stream()
        .filter(each -> each.due() && each.observed().image() != null)
        // If signatures are required, an image must have run to be restored without one.
        .filter(each -> !each.container().neverStarted() || !signaturesRequired)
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
