package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.Selection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Chooses the image that a tag is set back to if its update fails. */
final class RollbackTarget {
  private RollbackTarget() {}

  /** Null if the tag stays where the update puts it. */
  static @Nullable Digest of(ImagePlan plan, List<Workload> workloads) {
    LocalImage local = plan.tag().local();
    Selection selection = RestartScope.of(plan.observed()).selection();
    RunningImages selected = RunningImages.of(plan, selection::includes).orCrashed(plan);
    Optional<Digest> running =
        Optional.ofNullable(local).flatMap(selected::insteadOf).map(LocalImage::id);
    Optional<Digest> previous = running.or(() -> imageOfDueContainer(plan));
    if (previous.isEmpty() && plan.spec().policy().get(PolicyKey.ROLLBACK)) {
      // A workload that has no container left has nothing to lose.
      workloads.stream()
          .filter(
              workload -> plan.fromRecord().stream().noneMatch(each -> each.has(workload.name())))
          .forEach(RollbackTarget::requireNoNeedOfTag);
    }
    // If someone else has moved the tag, a rollback restores what the containers run. But one stale
    // container that fails must not move the tag away from those that run it well.
    boolean tagIsGood =
        local != null
            && workloads.stream().noneMatch(Workload::isCreatedFromTag)
            && RunningImages.of(plan, any -> true).includes(local);
    if (local != null && plan.pull().isPresent()) {
      return tagIsGood ? local.id() : running.orElse(local.id());
    }
    return tagIsGood ? null : previous.orElse(null);
  }

  private static Optional<Digest> imageOfDueContainer(ImagePlan plan) {
    return plan.containers().stream()
        .filter(each -> each.due() && each.observed().image() != null)
        .map(each -> each.container().imageId())
        .findFirst();
  }

  private static void requireNoNeedOfTag(Workload workload) {
    if (workload.isCreatedFromTag()) {
      throw new AgentException(
          ErrorCode.NO_ROLLBACK_IMAGE,
          "will not restart container %s: the engine no longer has its image, so it could not be rolled back; restart it by hand once"
              .formatted(workload.name()));
    }
  }
}
