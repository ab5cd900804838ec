package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Replica;
import io.github.dockerdigest.plan.JournalEntry.Consequence;
import io.github.dockerdigest.plan.WorkloadHealth.Verdict;
import io.github.dockerdigest.spec.PolicyKey;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a run does about a workload that has failed since its update, such as a rollback. This
 * applies even to an image whose {@code action} is only to report or to pull.
 */
public record Remedy(Kind kind, WorkloadHealth health, ObservedImage observed) {
  public static final Set<Kind> ALL = Set.of(Kind.values());

  /** The possible responses. */
  public enum Kind {
    ROLL_BACK,
    /** Rollback is off, so the content is only quarantined, and the workload reported as down. */
    REPORT,
    /** The restored content fails too, so the content that it replaced was quarantined wrongly. */
    LIFT_QUARANTINE,
    START
  }

  /** A failed probation comes first. A workload is never started again on quarantined content. */
  public static List<Remedy> of(ObservedImage observed) {
    Optional<WorkloadHealth> failed = observed.failedProbation();
    if (failed.isPresent()) {
      return forFailedProbation(failed.get(), observed)
          .map(kind -> new Remedy(kind, failed.get(), observed))
          .stream()
          .toList();
    }
    return observed.health().stream()
        .filter(
            each -> each.verdict() == Verdict.DOWN && each.workload().kind() != Workload.Kind.SWARM)
        .filter(
            each ->
                each.replicas().stream()
                    .anyMatch(replica -> replica.state() == Replica.State.STOPPED))
        .filter(
            each -> each.image() == null || !observed.record().quarantines(each.image().content()))
        .map(each -> new Remedy(Kind.START, each, observed))
        .toList();
  }

  /** The record after a {@code REPORT} or a {@code LIFT_QUARANTINE}. */
  public ImageRecord applyTo(ImageRecord record) {
    Instant now = observed.host().now().toInstant();
    Deployment last = record.deployed().last();
    ImageRecord ended = record.with(last.failedAt(health.deployed(), now));
    return kind == Kind.REPORT
        ? ended.withQuarantined(observed.versionsOf(health))
        : ended.withoutQuarantineOf(last.blamed()).withRetryOf(last.blamed(), now);
  }

  /** Its entry in the history, unless it is a rollback. */
  public Event event() {
    Digest running =
        observed.versionsOf(health).stream().findFirst().map(ImageVersion::digest).orElse(null);
    return new Event(
        observed.host().now().toInstant(),
        observed.spec().image(),
        kind == Kind.START ? Event.Action.RESTARTED : Event.Action.FAILED,
        running,
        running,
        message(),
        List.of(health.workload().name()),
        observed.spec().caller().toString(),
        null,
        kind == Kind.START ? List.of() : health.logLines());
  }

  public Change change() {
    String name = health.workload().name();
    String image = observed.spec().image().toString();
    return switch (kind) {
      case ROLL_BACK -> new Change(Change.Verb.ROLL_BACK, image, name, health.problem());
      case REPORT, LIFT_QUARANTINE ->
          new Change(Change.Verb.RECORD, image, "the failure of " + name, health.problem());
      case START -> new Change(Change.Verb.START, name, name, health.problem());
    };
  }

  public String message() {
    Reference image = observed.spec().image();
    return health.problem()
        + switch (kind) {
          case ROLL_BACK -> "";
          case REPORT ->
              FailureMessages.rollbackIsOff(image)
                  + FailureMessages.consequence(
                      Consequence.QUARANTINE, observed.versionsOf(health), image);
          case LIFT_QUARANTINE ->
              ", on the content from before the update"
                  + FailureMessages.consequence(
                      Consequence.RETRY_LATER, observed.record().deployed().last().blamed(), image);
          case START -> "; started it again";
        };
  }

  /** Empty if the rollback has failed, and must wait before it restarts the workloads again. */
  private static Optional<Kind> forFailedProbation(WorkloadHealth failed, ObservedImage observed) {
    DeployState deployed = observed.record().deployed();
    if (!deployed.last().blamed().isEmpty()) {
      return Optional.of(Kind.LIFT_QUARANTINE);
    }
    if (!deployed.last().policy().get(PolicyKey.ROLLBACK)
        || !observed.spec().policy().get(PolicyKey.ROLLBACK)) {
      return Optional.of(Kind.REPORT);
    }
    Instant now = observed.host().now().toInstant();
    return Optional.of(Kind.ROLL_BACK)
        .filter(
            any ->
                observed.versionsOf(failed).stream()
                    .noneMatch(version -> deployed.retry().holds(version.content(), now)));
  }
}
