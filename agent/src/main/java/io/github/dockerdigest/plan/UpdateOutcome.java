package io.github.dockerdigest.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.JournalEntry.Consequence;
import io.github.dockerdigest.plan.JournalEntry.Failure;
import io.github.dockerdigest.plan.JournalEntry.Phase;
import io.github.dockerdigest.plan.JournalEntry.Source;
import io.github.dockerdigest.plan.Update.ImageChange;
import io.github.dockerdigest.plan.Update.Retag;
import io.github.dockerdigest.spec.PolicyKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Computes what to store in an image's {@link ImageRecord} and in the history when an update has
 * ended, whether it succeeded, failed or was rolled back.
 *
 * @param entry the update's journal entry, as it was last saved
 * @param change this image's part of the update
 * @param down the workloads that the update leaves failing
 */
public record UpdateOutcome(
    JournalEntry entry, ImageChange change, List<String> down, Instant now) {
  private static final int FALLBACK_LIMIT = 4;

  public ImageRecord applyTo(ImageRecord record) {
    ImageRecord changed =
        entry.wasRefusedByBeforeStopHook()
            ? record
            : withDeployment(record).with(relations(record));
    return changed.with(
        changed.deployed().withDeferred(entry.wasDeferred() ? suspects() : List.of()));
  }

  private Relations relations(ImageRecord record) {
    Relations before = record.relations();
    // For example after the rollback of a pull by hand.
    boolean deploysNothingNew =
        entry.update().workloads().isEmpty()
            && change
                .ownTag()
                .filter(tag -> tag.to().equals(record.deployed().last().tagged()))
                .isPresent();
    List<ImageChange> images = entry.update().images();
    Instant groupUpdate = images.size() > 1 ? images.get(0).event().time() : null;
    return new Relations(
        isUndone() || (deploysNothingNew && images.size() == 1)
            ? before.groupUpdate()
            : groupUpdate,
        change.previousTag() == null || (isUndone() && change.isTrackedMove())
            ? before.previousTag()
            : change.previousTag());
  }

  private ImageRecord withDeployment(ImageRecord record) {
    Deployment before = record.deployed().last();
    ImageRecord changed =
        isUndone()
            ? record.with(afterRollback(before))
            : withServicesBefore(record).with(afterUpdate(before));
    return switch (consequence()) {
      case QUARANTINE -> changed.withQuarantined(suspects());
      case RETRY_LATER -> changed.withRetryOf(suspects(), now);
      case NONE ->
          entry.failure() == null
              ? changed.withoutQuarantineOf(change.deploys()).withQuarantined(change.withdraws())
              : changed;
    };
  }

  /** {@code restored} is true if all workloads are back on the previous content. */
  public Event event(boolean restored) {
    Failure failure = entry.failure();
    Event event =
        change.event().withLogLines(entry.hooks().stream().flatMap(HookResult::logLines).toList());
    if (failure == null) {
      return event;
    }
    String why =
        entry.update().followsFailedProbation()
            ? change.event().why() + "; after the rollback, " + failure.message()
            : failure.message();
    return event.failedAs(
        restored ? Event.Action.ROLLED_BACK : Event.Action.FAILED,
        isUndone(),
        why,
        failure.logLines());
  }

  /** Whether {@code last}, the image's latest event, is a failure of the same update. */
  public static boolean failedBefore(ImageChange change, Optional<Event> last) {
    return last.filter(event -> event.action().isFailure())
        .filter(event -> Arrays.asList(event.from(), event.to()).contains(change.event().to()))
        .isPresent();
  }

  private Deployment afterUpdate(Deployment before) {
    Deployment tagged = change.ownTag().map(tag -> before.withTagged(tag.to())).orElse(before);
    if (entry.update().workloads().isEmpty()) {
      return tagged;
    }
    List<Source> fallbacks = fallbacks(before);
    boolean blamesReplaced =
        entry.update().followsFailedProbation()
            && !change.withdraws().isEmpty()
            && fallbacks.isEmpty()
            && consequence() != Consequence.RETRY_LATER;
    boolean startsProbation =
        entry.update().isRollback()
            ? blamesReplaced || !fallbacks.isEmpty()
            : consequence() == Consequence.NONE;
    return new Deployment(
            tagged.tagged(),
            before.workloads(),
            fallbacks,
            blamesReplaced ? change.withdraws() : List.of(),
            change.policy())
        .including(
            ownWorkloads()
                .filter(each -> getsNewContent(each) || down.contains(each.name()))
                .map(
                    each ->
                        deployed(
                            each,
                            newContent(each),
                            down.contains(each.name()),
                            startsProbation
                                && each.gate().role() != Gate.Role.MUST_NOT_GET_WORSE
                                && (each.kind() == Workload.Kind.SWARM
                                    || blamesReplaced
                                    || !fallbacks.isEmpty()),
                            entry.update().isRollback() && !fallbacks.isEmpty()))
                .toList());
  }

  /**
   * Later runs keep checking the workload that failed. If it fails on the previous content too, the
   * new content was not the cause.
   */
  private Deployment afterRollback(Deployment before) {
    Deployment tagged =
        change
            .ownTag()
            .map(tag -> before.withTagged(requireNonNullElse(change.restored(tag), tag.to())))
            .orElse(before);
    // If the rollback after a probation has failed, that probation stays failed.
    if (!entry.hasStoppedAnything() || entry.update().followsFailedProbation()) {
      return tagged;
    }
    String failed = requireNonNull(entry.failure()).workload();
    boolean stillOnProbation = before.probationUntil().isPresent();
    boolean blamesReplaced = !stillOnProbation && consequence() == Consequence.QUARANTINE;
    return new Deployment(
            tagged.tagged(),
            before.workloads(),
            before.fallbacks(),
            blamesReplaced ? suspects() : before.blamed(),
            stillOnProbation ? before.policy() : change.policy())
        .including(
            ownWorkloads()
                .filter(each -> each.name().equals(failed) || down.contains(each.name()))
                // The newer tag keeps the failed content, so nothing may be started from it.
                .map(each -> change.isTrackedMove() ? each.movedBack() : each)
                .map(
                    each ->
                        deployed(
                            each,
                            oldContent(each),
                            down.contains(each.name()) || each.gate().before() == Gate.Health.DOWN,
                            (blamesReplaced || stillOnProbation)
                                && each.gate().before() == Gate.Health.HEALTHY,
                            stillOnProbation))
                .toList());
  }

  /**
   * The record of a restarted workload.
   *
   * @param watched whether it goes on probation if it is up
   * @param unproven whether it was rolled back to content that has not passed its own probation; it
   *     then goes on probation even if it is down
   */
  private DeployedWorkload deployed(
      Workload workload,
      @Nullable Digest content,
      boolean isDown,
      boolean watched,
      boolean unproven) {
    Duration probation = change.policy().get(PolicyKey.PROBATION);
    boolean onProbation = (isDown ? unproven : watched) && !probation.isZero();
    return new DeployedWorkload(
        workload, content, now, onProbation ? now.plus(probation) : null, isDown, null);
  }

  /**
   * The images to roll back to, newest first. If the replaced content was still on probation, its
   * own fallbacks stay in the list.
   */
  private List<Source> fallbacks(Deployment before) {
    // A rollback may return to an older tag.
    Retag tag =
        change
            .ownTag()
            .or(() -> change.tags().stream().filter(any -> entry.update().isRollback()).findFirst())
            .orElse(null);
    if (tag == null) {
      return before.fallbacks();
    }
    if (entry.update().isRollback()) {
      return before.fallbacks().stream()
          .dropWhile(source -> !source.id().equals(tag.to()))
          .skip(1)
          .toList();
    }
    return Stream.concat(
            entry.sources().stream().filter(source -> source.id().equals(tag.previous())),
            before.fallbacks().stream())
        .filter(source -> !source.id().equals(tag.to()))
        .distinct()
        .limit(FALLBACK_LIMIT)
        .toList();
  }

  private ImageRecord withServicesBefore(ImageRecord record) {
    DeployState deployed = record.deployed();
    for (Workload service :
        ownWorkloads().filter(each -> each.kind() == Workload.Kind.SWARM).toList()) {
      Reference before =
          entry.update().isRollback()
              ? null
              : Reference.tryParse(service.note("before")).orElse(null);
      deployed = deployed.withServiceBefore(service.name(), before);
    }
    return record.with(deployed);
  }

  private Stream<Workload> ownWorkloads() {
    return entry.update().workloads().stream()
        .filter(each -> each.running() && change.event().workloads().contains(each.name()));
  }

  /** False for a container that is only recreated because it depends on another. */
  private boolean getsNewContent(Workload workload) {
    if (workload.isRestartOnly()) {
      return false;
    }
    return workload.kind() == Workload.Kind.SWARM
        || entry
            .update()
            .retagOf(workload.image())
            .filter(tag -> !tag.to().equals(tag.previous()))
            .isPresent();
  }

  private @Nullable Digest newContent(Workload workload) {
    if (workload.isRestartOnly()) {
      return null;
    }
    return workload.kind() == Workload.Kind.SWARM
        ? workload.image().digest()
        : entry.update().retagOf(workload.image()).map(Retag::to).orElse(null);
  }

  private @Nullable Digest oldContent(Workload workload) {
    return workload.kind() == Workload.Kind.SWARM
        ? Reference.tryParse(workload.note("before")).map(Reference::digest).orElse(null)
        : workload
            .oldImage()
            .or(() -> entry.update().retagOf(workload.image()).map(Retag::previous))
            .orElse(null);
  }

  private boolean isUndone() {
    return entry.phase() == Phase.ROLLING_BACK;
  }

  private List<ImageVersion> suspects() {
    return entry.update().suspectsIn(change);
  }

  private Consequence consequence() {
    Failure failure = entry.failure();
    return failure != null && entry.update().imagesOf(failure.workload()).contains(change)
        ? failure.consequence()
        : Consequence.NONE;
  }
}
