package io.github.dockerdigest.plan;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.Update.ImageChange;
import io.github.dockerdigest.plan.Update.Retag;
import io.github.dockerdigest.spec.Hook;
import io.github.dockerdigest.spec.Hooks;
import io.github.dockerdigest.spec.ImageSpec.Origin;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the decisions in an {@link ImagePlan} into an {@link Update}, with its steps. */
public final class UpdatePlanner {
  private UpdatePlanner() {}

  /**
   * Throws if a workload could not be rolled back.
   *
   * @param workloads the containers and services to restart, and those that depend on them
   * @param pulled the id of the image that was pulled, if the plan has a pull
   */
  public static Update plan(ImagePlan plan, List<Workload> workloads, @Nullable Digest pulled) {
    boolean rollback = plan.spec().isRollback();
    // An automatic rollback uses the timeouts and other settings of the update that it undoes.
    UpdatePolicy policy =
        plan.spec().origin() == Origin.PROBATION
            ? plan.observed().record().deployed().last().policy()
            : plan.spec().policy();
    ImageChange change =
        new ImageChange(
            event(plan, workloads).by(plan.observed().constraints().intervention()),
            tags(plan, workloads, pulled),
            rollback ? List.of() : deploys(plan),
            rollback && plan.spec().origin() != Origin.GROUP_ROLLBACK
                ? rolledBackVersions(plan)
                : List.of(),
            policy,
            plan.observed().previousTag().orElse(null));
    return Update.of(List.of(change), workloads, policy);
  }

  /**
   * Merges the updates of a {@link Release} into one. Each image keeps its own hooks and its own
   * {@link Gate}.
   */
  public static Update combine(List<Update> parts, ComposeDependencies dependencies) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    List<Workload> workloads = new ArrayList<>();
    List<ImageChange> images = new ArrayList<>();
    List<Hook> hooks = new ArrayList<>();
    for (Update part : parts) {
      List<Workload> own =
          part.workloads().stream()
              .filter(each -> ownerOf(each.name(), parts).equals(part))
              .toList();
      ImageChange change = part.images().get(0);
      workloads.addAll(own);
      images.add(change.with(change.event().withWorkloads(namesOf(own)), change.tags()));
      for (Hook hook : part.policy().hooks().all()) {
        List<String> names = namesOf(part.hooks().workloadsOf(hook));
        if (!names.isEmpty()) {
          hooks.add(hook.limitedTo(names));
        }
      }
    }
    boolean rollsBack = parts.stream().allMatch(part -> part.policy().get(PolicyKey.ROLLBACK));
    UpdatePolicy policy =
        parts
            .get(0)
            .policy()
            .with(PolicyKey.HOOKS, new Hooks(hooks).toString())
            .with(PolicyKey.ROLLBACK, String.valueOf(rollsBack));
    return Update.of(images, dependencies.sort(workloads), policy)
        .withRelatedLocks(
            parts.stream()
                .flatMap(part -> part.relatedLocks().stream())
                .collect(Collectors.toSet()));
  }

  /**
   * A workload can be in several parts, if it depends on a workload of another image. It belongs to
   * the part that moves its tag, or else to the last.
   */
  private static Update ownerOf(String workload, List<Update> parts) {
    return parts.stream()
        .filter(part -> part.workloadNamed(workload).isPresent())
        .reduce(
            (earlier, later) ->
                earlier
                        .workloadNamed(workload)
                        .filter(each -> !each.isRestartOnly())
                        .flatMap(each -> earlier.retagOf(each.image()))
                        .isPresent()
                    ? earlier
                    : later)
        .orElseThrow();
  }

  private static List<String> namesOf(List<Workload> workloads) {
    return workloads.stream().map(Workload::name).toList();
  }

  /**
   * The digest that the history shows as replaced. {@code rollback --to} needs no signature for a
   * digest that {@link RollbackHistory#hasRun}, so it must be what really ran, and not an image
   * that someone has pulled under the tag since.
   */
  static @Nullable Digest from(ImagePlan plan) {
    boolean restartsContainers = !plan.namesDue().isEmpty();
    if (!restartsContainers && !plan.servicesDue().isEmpty()) {
      Optional<Digest> ofService = plan.servicesDue().get(0).service().digest();
      if (ofService.isPresent()) {
        return ofService.get();
      }
    }
    boolean onlyTagGoesBack =
        plan.spec().isRollback() && !restartsContainers && plan.servicesDue().isEmpty();
    if (plan.observed().constraints().signatures().untrustedTag() && !onlyTagGoesBack) {
      return new UsedImages(plan.observed()).lastDigest();
    }
    if (plan.spec().isRollback()) {
      return withdrawnDigest(plan);
    }
    boolean replaces =
        plan.pull().isPresent()
            || !plan.containersDue().isEmpty()
            || !plan.crashedWorkloads().isEmpty();
    return Optional.ofNullable(plan.tag().local())
        .filter(any -> replaces)
        .flatMap(RunningImages.of(plan, any -> true).orCrashed(plan)::insteadOf)
        .map(image -> plan.observed().versionOf(image).digest())
        .orElse(plan.tag().localDigest());
  }

  /** The digest that a rollback takes off the tag, or else off a swarm service. */
  static @Nullable Digest withdrawnDigest(ImagePlan plan) {
    return rolledBackVersions(plan).stream().findFirst().map(ImageVersion::digest).orElse(null);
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
    if (plan.returnsTo().isPresent()) {
      return retag(List.of(plan.returnsTo().get()), requireNonNull(plan.rollbackTo()).id(), null);
    }
    if (plan.rollbackTo() != null) {
      return retag(
          plan.spec().names(),
          plan.rollbackTo().id(),
          RollbackTarget.unlessUntrusted(
              requireNonNull(RollbackPlanner.withdrawn(plan.observed())), plan));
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

  private static List<ImageVersion> rolledBackVersions(ImagePlan plan) {
    LocalImage restored = plan.rollbackTo();
    LocalImage tagged = plan.spec().origin() == Origin.ROLLBACK ? plan.tag().local() : null;
    Stream<LocalImage> local =
        restored == null
            ? Stream.empty()
            : Stream.concat(
                Stream.ofNullable(RollbackPlanner.withdrawn(plan.observed())),
                Stream.ofNullable(tagged)
                    .filter(image -> !image.content().sameAs(restored.content())));
    return Stream.concat(
            local.map(plan.observed()::versionOf),
            plan.servicesDue().stream()
                .flatMap(each -> Stream.ofNullable(each.observed().running())))
        .distinct()
        .toList();
  }

  static String whyRollback(ImagePlan plan) {
    return switch (plan.spec().origin()) {
      case PROBATION -> plan.observed().failedProbation().orElseThrow().problem();
      case GROUP_ROLLBACK -> "with its group";
      default -> RollbackHistory.BY_COMMAND;
    };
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
      why =
          workloads.stream().allMatch(Workload::isJob)
              ? "other containers wait for it to complete"
              : "behind the local tag";
    }
    return new Event(
        plan.observed().host().now().toInstant(),
        plan.spec().image(),
        action,
        from(plan),
        to(plan),
        why,
        namesOf(workloads),
        plan.spec().caller().toString(),
        null,
        plan.observed()
            .failedProbation()
            .filter(any -> plan.spec().isRollback())
            .map(WorkloadHealth::logLines)
            .orElse(List.of()));
  }
}
