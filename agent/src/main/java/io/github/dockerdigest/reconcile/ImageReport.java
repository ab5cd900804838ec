package io.github.dockerdigest.reconcile;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.Decision;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.ImagePlan.TagPlan;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.plan.WorkloadHealth;
import io.github.dockerdigest.workload.Unhealthy;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One image in a report. The fields are part of the JSON output, so do not rename them.
 *
 * @param image fully qualified, or as typed if it is not a valid reference
 * @param detail the reason for the status, in words
 * @param probationUntil until when a failure of the last update is rolled back
 * @param changes what this run did or, in a dry run, would do
 * @param pending whether a change remains to be made, which the detailed exit status shows
 * @param logLines the last output of a container that failed
 */
public record ImageReport(
    String image,
    Status status,
    @Nullable Reason reason,
    String detail,
    @Nullable Platform platform,
    @Nullable Digest localDigest,
    @Nullable Digest remoteDigest,
    @Nullable Instant probationUntil,
    @JsonUnwrapped ImageDetails details,
    List<Workload> containers,
    List<Workload> services,
    List<String> changes,
    @JsonIgnore boolean pending,
    @Nullable ErrorInfo error,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> logLines) {

  /**
   * A container or a service.
   *
   * @param stale whether its image's {@link Content} differs from what it should run
   * @param skipped whether it is stale, but is only restarted if someone names it
   * @param down whether it has failed since its last update, and is still failing
   * @param quarantined whether it runs content that is barred after a failure or a rollback
   * @param state the engine's state, such as {@code exited}, if the container is not running;
   *     otherwise empty
   */
  public record Workload(
      String name,
      boolean stale,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean skipped,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean down,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean quarantined,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) String state) {
    public boolean awaitsRestart() {
      return stale && !skipped;
    }
  }

  public static ImageReport of(ImagePlan plan) {
    return of(plan, plan.tag().decision().awaitsPull());
  }

  public static ImageReport of(ImagePlan plan, boolean pending) {
    TagPlan tag = plan.tag();
    Decision decision = plan.decisionToReport();
    List<WorkloadHealth> failing =
        plan.observed().health().stream().filter(WorkloadHealth::isFailing).toList();
    LocalImage quarantinedUnderTag = plan.observed().quarantinedUnderTag();
    // The status `current` would be wrong for a workload that is down.
    boolean contradicted = decision.status() == Status.CURRENT && !failing.isEmpty();
    List<Workload> containers = WorkloadReports.containers(plan, failing);
    List<Workload> services = WorkloadReports.services(plan, failing);
    List<Workload> all = Stream.concat(containers.stream(), services.stream()).toList();
    return new ImageReport(
        plan.spec().image().toString(),
        contradicted ? Status.UNKNOWN : decision.status(),
        contradicted ? null : decision.reason(),
        new ReportDetail(plan, failing, all).of(decision),
        tag.platform(),
        quarantinedUnderTag == null
            ? tag.localDigest()
            : plan.observed().versionOf(quarantinedUnderTag).digest(),
        tag.remoteDigest(),
        plan.observed()
            .probationUntil()
            .map(time -> time.truncatedTo(ChronoUnit.SECONDS))
            .orElse(null),
        ImageDetails.of(plan),
        containers,
        services,
        List.of(),
        pending && plan.heldByHook().isEmpty(),
        plan.workloadFailure().or(plan::error).map(ErrorInfo::of).orElse(null),
        List.of());
  }

  public static ImageReport failed(Object image, AgentException error) {
    return withoutPlan(image.toString(), Decision.UNKNOWN, null, List.of())
        .after(Outcome.failed(error));
  }

  /** If {@code text} is not a valid reference, reports that instead of {@code error}. */
  static ImageReport failedAsTyped(String text, AgentException error) {
    try {
      return failed(Reference.parse(text), error);
    } catch (AgentException invalid) {
      return failed(Reference.asTyped(text), invalid);
    }
  }

  static ImageReport byId(String image, @Nullable Platform platform, List<Container> users) {
    return withoutPlan(image, Decision.local("named by id"), platform, users);
  }

  /** Empty if {@code image} is an id, or invalid. */
  public Optional<Reference> reference() {
    return Reference.tryParse(image).filter(parsed -> parsed.toString().equals(image));
  }

  /** The names of the containers and services that match. */
  public List<String> workloads(Predicate<Workload> matches) {
    return Stream.concat(containers.stream(), services.stream())
        .filter(matches)
        .map(Workload::name)
        .toList();
  }

  /** Adds the outcome of work that came before this report's own changes. */
  public ImageReport after(Outcome outcome) {
    AgentException failure = outcome.error();
    return withOutcome(
        Stream.concat(outcome.changes().stream(), changes.stream()).toList(),
        pending && failure == null,
        failure == null ? error : ErrorInfo.of(failure),
        failure instanceof Unhealthy unhealthy ? unhealthy.logLines() : logLines);
  }

  public ImageReport withRemoteDigest(Digest digest) {
    return withStatus(status, reason, detail, digest, details, this);
  }

  /**
   * Brings the workloads up to date from {@code later}, a newer report that was made with the
   * registry's cached answer.
   */
  public ImageReport withWorkloadsOf(ImageReport later) {
    if (error == null
        && later.error == null
        && !workloads(Workload::stale).equals(later.workloads(Workload::stale))) {
      return later;
    }
    boolean bothCurrent =
        status == Status.CURRENT && later.status == Status.CURRENT && error == null;
    return withStatus(
        status, reason, bothCurrent ? later.detail : detail, remoteDigest, details, later);
  }

  /** Marks the image's update as unfinished. {@code interrupted} is null if it is still running. */
  ImageReport unfinished(@Nullable AgentException interrupted) {
    String why = "an update has not ended";
    // The update has begun, so it must not be shown as waiting.
    ImageDetails shown = details.withoutWaiting();
    return interrupted == null
        ? withStatus(status, reason, why, remoteDigest, shown, this)
        : withStatus(Status.UNKNOWN, null, why, remoteDigest, shown, this)
            .after(error == null ? Outcome.failed(interrupted) : Outcome.NOTHING);
  }

  ImageReport withoutError() {
    return withOutcome(changes, pending, null, logLines);
  }

  private ImageReport withStatus(
      Status newStatus,
      @Nullable Reason newReason,
      String newDetail,
      @Nullable Digest remote,
      ImageDetails newDetails,
      ImageReport workloads) {
    return new ImageReport(
        image,
        newStatus,
        newReason,
        newDetail,
        platform,
        localDigest,
        remote,
        workloads.probationUntil,
        newDetails,
        workloads.containers,
        workloads.services,
        changes,
        pending,
        error,
        logLines);
  }

  private ImageReport withOutcome(
      List<String> done, boolean stillPending, @Nullable ErrorInfo failure, List<String> log) {
    return new ImageReport(
        image,
        status,
        reason,
        detail,
        platform,
        localDigest,
        remoteDigest,
        probationUntil,
        details,
        containers,
        services,
        done,
        stillPending,
        failure,
        log);
  }

  private static ImageReport withoutPlan(
      String image, Decision decision, @Nullable Platform platform, List<Container> users) {
    List<Workload> containers =
        users.stream()
            .map(user -> new Workload(user.name(), false, false, false, false, ""))
            .toList();
    return new ImageReport(
        image,
        decision.status(),
        null,
        decision.detail(),
        platform,
        null,
        null,
        null,
        ImageDetails.NONE,
        containers,
        List.of(),
        List.of(),
        false,
        null,
        List.of());
  }
}
