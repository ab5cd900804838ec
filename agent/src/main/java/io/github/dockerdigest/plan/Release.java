package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.plan.ImagePlan.ContainerPlan;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.spec.Group;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The images that are updated together: an image, the others of its group, and the images of the
 * jobs that their containers wait for. A job is a one-shot Compose service, such as a migration.
 *
 * @param members the plan of each image, in the order of the update
 * @param group null if the image is in none
 */
public record Release(List<ImagePlan> members, @Nullable Group group) {
  public static Release of(ImagePlan plan) {
    return new Release(List.of(plan), null);
  }

  public ImagePlan planOf(Reference image) {
    return members.stream()
        .filter(each -> each.requested().equals(image))
        .findFirst()
        .orElseThrow();
  }

  /** The members that have something to pull, tag or restart. */
  public List<ImagePlan> due() {
    return members.stream().filter(ImagePlan::hasWork).toList();
  }

  /** The non-member images of the jobs that the containers to be restarted wait for. */
  public List<Reference> otherJobImages() {
    List<Reference> known = members.stream().flatMap(each -> each.spec().names().stream()).toList();
    return jobsAwaitedBy(ImagePlan::containersDue).stream()
        .flatMap(job -> job.reference().stream())
        .filter(image -> !known.contains(image))
        .distinct()
        .toList();
  }

  /** Adds the plans of {@link #otherJobImages}. */
  public Release after(List<ImagePlan> jobImages) {
    return new Release(Stream.concat(jobImages.stream(), members.stream()).toList(), group);
  }

  /**
   * Holds all members if one is not ready, and otherwise adds the jobs that must run.
   *
   * @param labelsOf the labels of the content that a member is to have
   */
  public Release resolved(Function<ImagePlan, Map<String, String>> labelsOf) {
    Optional<Decision> hold =
        whyNotReady()
            .or(() -> whyLabelsDiffer(labelsOf))
            .map(why -> Decision.held(Reason.GROUP, why));
    return new Release(
        members.stream()
            .map(each -> hold.isPresent() ? held(each, hold.get()) : withJobs(each))
            .toList(),
        group);
  }

  /** Throws if the group lists an image before one that it depends on. */
  public void requireConsistentOrder() {
    List<ImagePlan> listed = due().stream().filter(this::isInGroup).toList();
    for (int index = 0; index < listed.size(); index++) {
      ImagePlan earlier = listed.get(index);
      for (ImagePlan later : listed.subList(index + 1, listed.size())) {
        if (dependsOn(earlier, later) && !dependsOn(later, earlier)) {
          throw new AgentException(
              ErrorCode.DEPENDENCY_CYCLE,
              "%s lists %2$s before %3$s, but depends_on puts %3$s first, which is a cycle; swap them in the group"
                  .formatted(
                      group, earlier.spec().image().familiar(), later.spec().image().familiar()));
        }
      }
    }
  }

  /** A job always runs before its dependants, so it does not count. */
  private boolean dependsOn(ImagePlan one, ImagePlan other) {
    return dependencies().dependenciesOf(one.containersDue()).stream()
        .anyMatch(each -> other.containersDue().contains(each) && !other.jobs().contains(each));
  }

  private Optional<String> whyNotReady() {
    return members.stream()
        .flatMap(
            member ->
                whyNotReady(member)
                    .map(
                        why ->
                            "%s waits for %s, which %s"
                                .formatted(
                                    isInGroup(member) ? group : "it",
                                    member.spec().image().familiar(),
                                    why))
                    .stream())
        .findFirst();
  }

  private Optional<String> whyNotReady(ImagePlan member) {
    Decision decision = member.tag().decision();
    boolean mayUpdate =
        !member.spec().ensure().is(Ensure.State.PRESENT)
            && !member.spec().ensure().is(Ensure.State.ABSENT);
    if (decision.status() == Status.HELD && mayUpdate) {
      return Optional.of("is held (" + decision.reason() + ")");
    }
    if (!isInGroup(member) || member.observed().tracking().moving()) {
      return Optional.empty();
    }
    PendingTag newer = member.observed().tracking().newer();
    if (newer != null
        && newer.hold() != null
        && due().stream().anyMatch(each -> each.observed().tracking().moving())) {
      return Optional.of("has a newer tag that is held (" + newer.hold() + ")");
    }
    if (member.hasWork()) {
      return Optional.empty();
    }
    if (decision.status() == Status.UNKNOWN) {
      return Optional.of("could not be checked");
    }
    return Optional.of("has new content that this run does not deploy")
        .filter(any -> decision.status() == Status.OUTDATED && !due().isEmpty());
  }

  private Optional<String> whyLabelsDiffer(Function<ImagePlan, Map<String, String>> labelsOf) {
    Group labelled = group;
    if (labelled == null || labelled.sameLabel().isEmpty()) {
      return Optional.empty();
    }
    Map<String, String> values = new LinkedHashMap<>();
    members.stream()
        .filter(this::isInGroup)
        .forEach(
            each ->
                values.put(
                    each.spec().image().familiar(),
                    labelsOf.apply(each).getOrDefault(labelled.sameLabel(), "")));
    if (Set.copyOf(values.values()).size() == 1 && !values.containsValue("")) {
      return Optional.empty();
    }
    return Optional.of(
        values.entrySet().stream()
            .map(
                each ->
                    each.getKey()
                        + " has "
                        + (each.getValue().isEmpty() ? "none" : Text.quoted(each.getValue())))
            .collect(
                Collectors.joining(
                    ", ",
                    "%s waits for one value of %s (".formatted(labelled, labelled.sameLabel()),
                    ")")));
  }

  /** Plans the member again with the hold. If it had no work before, it gets none. */
  private static ImagePlan held(ImagePlan member, Decision hold) {
    ImagePlan held =
        Planner.plan(member.observed().with(member.observed().constraints().withGroupHold(hold)));
    return member.hasWork() ? held : held.withoutWork();
  }

  /**
   * As in {@code compose up}, a job runs before the containers that wait for it, whatever its
   * image. In a group, a job also runs if only its own image has changed.
   */
  private ImagePlan withJobs(ImagePlan member) {
    List<Container> awaitedByDue =
        jobsAwaitedBy(other -> other.equals(member) ? List.of() : other.containersDue());
    List<Container> awaitedInGroup =
        group == null || member.pull().isEmpty() || member.spec().selection().containers().isEmpty()
            ? List.of()
            : jobsAwaitedBy(
                other ->
                    other.containers().stream()
                        .map(ContainerPlan::container)
                        .filter(each -> !each.stopped())
                        .toList());
    return member.withJobs(
        each ->
            member.tag().desired().isPresent()
                && member.spec().selection().followsItsImage(each.container())
                && (awaitedByDue.contains(each.container())
                    || awaitedInGroup.contains(each.container())));
  }

  private List<Container> jobsAwaitedBy(Function<ImagePlan, List<Container>> containersOf) {
    List<Container> waiting =
        members.stream()
            .flatMap(each -> containersOf.apply(each).stream())
            .filter(ComposeDependencies::hasAny)
            .toList();
    return waiting.isEmpty() ? List.of() : dependencies().jobsAwaitedBy(waiting);
  }

  private ComposeDependencies dependencies() {
    return new ComposeDependencies(
        members.stream()
            .flatMap(each -> each.observed().inventory().containers().stream())
            .distinct()
            .toList());
  }

  private boolean isInGroup(ImagePlan member) {
    return group != null && group.images().contains(member.declared());
  }
}
