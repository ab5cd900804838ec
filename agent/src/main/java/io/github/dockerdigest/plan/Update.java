package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Step.Kind;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A change to one or more images and their workloads, which succeeds or is rolled back as a whole.
 *
 * @param steps in order of execution
 * @param rollback the steps to take if one of {@code steps} fails
 * @param policy has the hooks of all images, and whether a failure is rolled back
 * @param relatedLocks the names of further locks, which keep workloads that depend on each other
 *     from being updated at the same time
 */
public record Update(
    List<ImageChange> images,
    List<Workload> workloads,
    List<Step> steps,
    List<Step> rollback,
    UpdatePolicy policy,
    Set<String> relatedLocks) {

  /**
   * One image's part of an update.
   *
   * @param event the entry for the history, if the update succeeds
   * @param deploys the new content, which is quarantined if it makes a workload fail
   * @param withdraws the content that a rollback replaces, and then quarantines
   * @param previousTag set if the workloads come from another tag
   */
  public record ImageChange(
      Event event,
      List<Retag> tags,
      List<ImageVersion> deploys,
      List<ImageVersion> withdraws,
      UpdatePolicy policy,
      @Nullable PreviousTag previousTag) {
    public Reference image() {
      return event.image();
    }

    ImageChange with(Event otherEvent, List<Retag> otherTags) {
      return new ImageChange(otherEvent, otherTags, deploys, withdraws, policy, previousTag);
    }

    /**
     * Whether {@code track} moves the workloads to a newer tag. A rollback then does not put their
     * old content under that tag.
     */
    public boolean isTrackedMove() {
      return previousTag != null && previousTag.isTracked();
    }

    /** The image that a tag has after the update was undone; null if the tag is left alone. */
    public @Nullable Digest restored(Retag tag) {
      return isTrackedMove() ? tag.to() : tag.previous();
    }

    Optional<Retag> ownTag() {
      return tags.stream().filter(tag -> tag.name().equals(image())).findFirst();
    }
  }

  /**
   * A tag, and the id of the image that it gets.
   *
   * @param previous the id that it gets in a rollback; null if it is not moved back
   */
  public record Retag(Reference name, Digest to, @Nullable Digest previous) {}

  /** Orders the steps: nothing stops until every tag is set and every workload is prepared. */
  public static Update of(List<ImageChange> images, List<Workload> workloads, UpdatePolicy policy) {
    UpdateHooks hooks = new UpdateHooks(images, workloads, policy.hooks());
    return new Update(
        images,
        workloads,
        Stream.of(
                hooks.beforeStop(),
                steps(images, workloads, Kind.TAG, Kind.PREPARE),
                hooks.beforeStart(),
                steps(images, workloads, Kind.REPLACE, Kind.VERIFY))
            .flatMap(List::stream)
            .toList(),
        steps(images, workloads, Kind.RESTORE_TAG, Kind.RESTORE, Kind.VERIFY_RESTORED),
        policy,
        Set.of());
  }

  public UpdateHooks hooks() {
    return new UpdateHooks(images, workloads, policy.hooks());
  }

  /** The policy of the workload's own image. */
  public UpdatePolicy policyOf(Workload workload) {
    return imagesOf(workload.name()).get(0).policy();
  }

  public List<Reference> references() {
    return images.stream().map(ImageChange::image).toList();
  }

  /** Whether the {@code rollback} command or a failed probation started it. */
  public boolean isRollback() {
    return images.get(0).event().action() == Event.Action.ROLLED_BACK;
  }

  /**
   * Whether this is the rollback after a failed probation. It is not undone if a workload fails, as
   * the newer content has failed too.
   */
  public boolean followsFailedProbation() {
    return workloads.stream().anyMatch(each -> each.gate().role() == Gate.Role.FAILED_PROBATION);
  }

  /** The content that is quarantined or held if the update fails. */
  List<ImageVersion> suspectsIn(ImageChange change) {
    return followsFailedProbation() ? change.withdraws() : change.deploys();
  }

  public Optional<Workload> workloadNamed(String name) {
    return workloads.stream().filter(each -> each.name().equals(name)).findFirst();
  }

  /** Adds tags to the first image. */
  public Update withTags(Collection<Retag> added) {
    List<ImageChange> changed = new ArrayList<>(images);
    ImageChange first = images.get(0);
    List<Retag> tags = Stream.concat(first.tags().stream(), added.stream()).toList();
    changed.set(0, first.with(first.event(), tags));
    return new Update(changed, workloads, steps, rollback, policy, relatedLocks);
  }

  /** {@code changed} are the same workloads, with additions to their {@link Workload#notes}. */
  public Update withWorkloads(List<Workload> changed) {
    return new Update(images, changed, steps, rollback, policy, relatedLocks);
  }

  public Update withRelatedLocks(Set<String> locks) {
    return new Update(images, workloads, steps, rollback, policy, Set.copyOf(locks));
  }

  /** The images, for messages. */
  public String name() {
    return String.join(", ", references().stream().map(Reference::familiar).toList());
  }

  public List<Retag> tags() {
    return images.stream().flatMap(image -> image.tags().stream()).toList();
  }

  public Optional<Retag> retagOf(Reference name) {
    return tags().stream().filter(tag -> tag.name().equals(name)).findFirst();
  }

  /** The images that a failure of this workload is attributed to. */
  public List<ImageChange> imagesOf(String workload) {
    List<ImageChange> own =
        images.stream().filter(each -> each.event().workloads().contains(workload)).toList();
    return own.isEmpty() ? images : own;
  }

  /** The names of the locks for all that the update touches. */
  public Set<String> locks() {
    return Stream.of(
            references().stream().map(Update::lockOf),
            tags().stream().map(tag -> lockOf(tag.name())),
            workloads.stream()
                .flatMap(Workload::images)
                .map(image -> lockOf(image.tagOnly().orElse(image))),
            workloads.stream().map(Update::lockOf),
            relatedLocks.stream())
        .flatMap(names -> names)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  public static String lockOf(Workload workload) {
    return "workload " + workload.name();
  }

  public static String lockOf(Reference image) {
    return "image " + image.familiar();
  }

  private static List<Step> steps(
      List<ImageChange> images, List<Workload> workloads, Kind... kinds) {
    return Stream.of(kinds)
        .flatMap(
            kind ->
                IntStream.range(0, (kind.isForTags() ? images : workloads).size())
                    .mapToObj(index -> new Step(kind, index)))
        .toList();
  }
}
