package io.github.dockerdigest.sync;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.plan.Decision;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.workload.Unhealthy;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One image in the results. Its fields are public, as JSON.
 *
 * @param image fully qualified, or as typed where that is no reference
 * @param detail why it has that status, for people
 * @param changes what this run did, or in a dry run would do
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
   * @param stale whether it has other content than it should
   * @param skipped whether it is stale, but is left alone unless someone names it
   */
  public record Workload(
      String name, boolean stale, @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean skipped) {
    public boolean awaitsRestart() {
      return stale && !skipped;
    }
  }

  static ImageReport of(Assessment found) {
    return of(found, found.tag().decision().awaitsPull());
  }

  static ImageReport of(Assessment found, boolean pending) {
    TagFinding tag = found.tag();
    return new ImageReport(
        found.goal().image().toString(),
        tag.decision().status(),
        tag.decision().reason(),
        tag.decision().detail(),
        tag.platform(),
        tag.localDigest(),
        tag.remoteDigest(),
        found.containers().stream()
            .map(each -> new Workload(each.container().name(), each.stale(), each.skipped()))
            .toList(),
        found.services().stream()
            .map(each -> new Workload(each.service().name(), each.stale(), false))
            .toList(),
        List.of(),
        pending,
        found.error().map(ErrorInfo::of).orElse(null),
        List.of());
  }

  static ImageReport failed(Object image, AgentException failure) {
    return bare(image.toString(), Decision.unknown(), null, List.of()).after(List.of(), failure);
  }

  static ImageReport byId(String image, @Nullable Platform platform, List<Container> users) {
    return bare(image, Decision.local("named by id"), platform, users);
  }

  /** With the outcome of this run's work. */
  ImageReport after(List<String> done, @Nullable AgentException failure) {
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
        Stream.of(done, PartialFailure.changesDespite(failure), changes)
            .flatMap(List::stream)
            .toList(),
        pending && failure == null,
        failure == null ? error : ErrorInfo.of(failure),
        failure instanceof Unhealthy unhealthy ? unhealthy.logLines() : logLines);
  }

  /** Empty where {@code image} is an id, or mistyped. */
  public Optional<Reference> reference() {
    return Reference.tryParse(image).filter(parsed -> parsed.toString().equals(image));
  }

  ImageReport resolvedTo(Digest digest) {
    return new ImageReport(
        image,
        status,
        reason,
        detail,
        platform,
        localDigest,
        digest,
        containers,
        services,
        changes,
        pending,
        error,
        logLines);
  }

  ImageReport withWorkloadsOf(ImageReport later) {
    return new ImageReport(
        image,
        status,
        reason,
        detail,
        platform,
        localDigest,
        remoteDigest,
        later.containers,
        later.services,
        changes,
        pending,
        error,
        logLines);
  }

  /** While an update is unfinished, the tag says nothing about what runs. */
  ImageReport unfinished(String why, @Nullable AgentException failure) {
    return new ImageReport(
            image,
            failure == null ? status : Status.UNKNOWN,
            failure == null ? reason : null,
            why,
            platform,
            localDigest,
            remoteDigest,
            containers,
            services,
            changes,
            pending,
            error,
            logLines)
        .after(List.of(), failure);
  }

  ImageReport withoutError() {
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
        changes,
        pending,
        null,
        logLines);
  }

  private static ImageReport bare(
      String image, Decision decision, @Nullable Platform platform, List<Container> users) {
    return new ImageReport(
        image,
        decision.status(),
        null,
        decision.detail(),
        platform,
        null,
        null,
        users.stream().map(user -> new Workload(user.name(), false, false)).toList(),
        List.of(),
        List.of(),
        false,
        null,
        List.of());
  }
}
