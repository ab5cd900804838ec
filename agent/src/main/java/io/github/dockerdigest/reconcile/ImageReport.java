package io.github.dockerdigest.reconcile;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.plan.Decision;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.ImagePlan.TagPlan;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.workload.Unhealthy;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One image in a report. The fields are public, as JSON.
 *
 * @param image fully qualified, or as typed if it is not a valid reference
 * @param detail the reason for the status, in words
 * @param changes what this run did or, in a dry run, would do
 * @param pending whether a change is still due, which the detailed exit status shows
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
    List<Workload> containers,
    List<Workload> services,
    List<String> changes,
    @JsonIgnore boolean pending,
    @Nullable ErrorInfo error,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> logLines) {

  /**
   * A container or a service.
   *
   * @param stale whether it runs other content than it should
   * @param skipped whether it is stale, but is only restarted if someone names it
   */
  public record Workload(
      String name, boolean stale, @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean skipped) {
    public boolean awaitsRestart() {
      return stale && !skipped;
    }
  }

  public static ImageReport of(ImagePlan plan) {
    return of(plan, plan.tag().decision().awaitsPull());
  }

  public static ImageReport of(ImagePlan plan, boolean pending) {
    TagPlan tag = plan.tag();
    return new ImageReport(
        plan.spec().image().toString(),
        tag.decision().status(),
        tag.decision().reason(),
        tag.decision().detail(),
        tag.platform(),
        tag.localDigest(),
        tag.remoteDigest(),
        plan.containers().stream()
            .map(each -> new Workload(each.container().name(), each.stale(), each.skipped()))
            .toList(),
        plan.services().stream()
            .map(each -> new Workload(each.service().name(), each.stale(), false))
            .toList(),
        List.of(),
        pending,
        plan.error().map(ErrorInfo::of).orElse(null),
        List.of());
  }

  public static ImageReport failed(Object image, AgentException error) {
    return withoutPlan(image.toString(), Decision.UNKNOWN, null, List.of())
        .after(Outcome.failed(error));
  }

  /** An invalid name is reported as that, and not with {@code error}. */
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
    return withStatus(status, reason, detail, digest, this);
  }

  public ImageReport withWorkloadsOf(ImageReport later) {
    return withStatus(status, reason, detail, remoteDigest, later);
  }

  /** {@code interrupted} is null if the update is still running. */
  ImageReport unfinished(@Nullable AgentException interrupted) {
    String why = "an update has not ended";
    return interrupted == null
        ? withStatus(status, reason, why, remoteDigest, this)
        : withStatus(Status.UNKNOWN, null, why, remoteDigest, this)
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
      ImageReport workloads) {
    return new ImageReport(
        image,
        newStatus,
        newReason,
        newDetail,
        platform,
        localDigest,
        remote,
        workloads.containers,
        workloads.services,
        changes,
        pending,
        error,
        logLines);
  }

  private ImageReport withOutcome(
      List<String> done, boolean due, @Nullable ErrorInfo failure, List<String> log) {
    return new ImageReport(
        image,
        status,
        reason,
        detail,
        platform,
        localDigest,
        remoteDigest,
        containers,
        services,
        done,
        due,
        failure,
        log);
  }

  private static ImageReport withoutPlan(
      String image, Decision decision, @Nullable Platform platform, List<Container> users) {
    List<Workload> containers =
        users.stream().map(user -> new Workload(user.name(), false, false)).toList();
    return new ImageReport(
        image,
        decision.status(),
        null,
        decision.detail(),
        platform,
        null,
        null,
        containers,
        List.of(),
        List.of(),
        false,
        null,
        List.of());
  }
}
