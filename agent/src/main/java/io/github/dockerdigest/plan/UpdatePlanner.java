package io.github.dockerdigest.plan;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.Update.ImageChange;
import io.github.dockerdigest.plan.Update.Retag;
import io.github.dockerdigest.spec.ImageSpec.Origin;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the decisions for an image into an {@link Update}. */
public final class UpdatePlanner {
  private UpdatePlanner() {}

  /**
   * Throws if a workload could not be rolled back.
   *
   * @param workloads the due containers and services, and those that depend on them
   * @param pulled the id of the image that was pulled, if the plan has a pull
   */
  public static Update plan(ImagePlan plan, List<Workload> workloads, @Nullable Digest pulled) {
    boolean rollback = plan.spec().isRollback();
    ImageChange change =
        new ImageChange(
            event(plan, workloads),
            tags(plan, workloads, pulled),
            rollback ? List.of() : deploys(plan),
            rollback ? withdraws(plan) : List.of());
    // A rollback after a probation is timed like the update that it undoes.
    UpdatePolicy policy =
        plan.spec().origin() == Origin.PROBATION
            ? plan.observed().record().deployed().last().policy()
            : plan.spec().policy();
    return Update.of(List.of(change), workloads, policy);
  }

  /** The digest that the history shows as replaced. */
  static @Nullable Digest from(ImagePlan plan) {
    return plan.spec().isRollback()
        ? withdraws(plan).stream().findFirst().map(ImageVersion::digest).orElse(null)
        : plan.tag().localDigest();
  }

  /** The digest that the history shows as deployed. */
  static @Nullable Digest to(ImagePlan plan) {
    if (!plan.spec().isRollback()) {
      return deploys(plan).stream()
          .findFirst()
          .map(ImageVersion::digest)
          .orElse(plan.tag().localDigest());
    }
    LocalImage previous = plan.rollbackTo();
    return previous == null
        ? requireNonNull(plan.servicesDue().get(0).target()).digest()
        : plan.observed().versionOf(previous).digest();
  }

  private static List<Retag> tags(
      ImagePlan plan, List<Workload> workloads, @Nullable Digest pulled) {
    LocalImage local = plan.tag().local();
    Digest current = local == null ? null : local.id();
    if (plan.rollbackTo() != null) {
      return retag(
          plan.spec().names(),
          plan.rollbackTo().id(),
          requireNonNull(RollbackPlanner.withdrawn(plan.observed())).id());
    }
    Digest desired = pulled == null ? current : pulled;
    if (desired == null) {
      return List.of();
    }
    return pulled == null && plan.namesDue().isEmpty()
        ? retag(plan.tagsToMove(), desired, null)
        : retag(plan.spec().names(), desired, RollbackTarget.of(plan, workloads));
  }

  private static List<Retag> retag(List<Reference> names, Digest to, @Nullable Digest previous) {
    return names.stream()
        .filter(name -> name.digest() == null)
        .map(name -> new Retag(name, to, previous))
        .toList();
  }

  static List<ImageVersion> deploys(ImagePlan plan) {
    Optional<ImageVersion> local = plan.namesDue().isEmpty() ? plan.pull() : plan.tag().desired();
    return Stream.concat(
            local.stream(),
            plan.servicesDue().stream()
                .flatMap(each -> Stream.ofNullable(each.decision().target())))
        .distinct()
        .toList();
  }

  private static List<ImageVersion> withdraws(ImagePlan plan) {
    return Stream.concat(
            Stream.ofNullable(
                    plan.rollbackTo() == null ? null : RollbackPlanner.withdrawn(plan.observed()))
                .map(plan.observed()::versionOf),
            plan.servicesDue().stream()
                .flatMap(each -> Stream.ofNullable(each.observed().running())))
        .toList();
  }

  static String whyRollback(ImagePlan plan) {
    return plan.spec().origin() == Origin.PROBATION
        ? plan.observed().failedProbation().orElseThrow().problem()
        : "by command";
  }

  private static Event event(ImagePlan plan, List<Workload> workloads) {
    Event.Action action;
    String why;
    if (plan.spec().isRollback()) {
      action = Event.Action.ROLLED_BACK;
      why = whyRollback(plan);
    } else if (plan.pull().isPresent()) {
      action = workloads.isEmpty() ? Event.Action.PULLED : Event.Action.UPDATED;
      why = plan.tag().decision().detail();
    } else if (!plan.servicesDue().isEmpty()) {
      action = Event.Action.UPDATED;
      why = plan.servicesDue().get(0).decision().detail();
    } else if (workloads.isEmpty()) {
      action = Event.Action.TAGGED;
      why = String.join(", ", Change.of(plan, workloads).stream().map(Change::done).toList());
    } else {
      action = Event.Action.RESTARTED;
      why = "behind the local tag";
    }
    return new Event(
        plan.observed().host().now().toInstant(),
        plan.spec().image(),
        action,
        from(plan),
        to(plan),
        why,
        workloads.stream().map(Workload::name).toList(),
        plan.spec().caller().toString(),
        plan.observed()
            .failedProbation()
            .filter(any -> plan.spec().isRollback())
            .map(WorkloadHealth::logLines)
            .orElse(List.of()));
  }
}
