package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.SourceLink;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.spec.Action;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.Probe;
import io.github.dockerdigest.spec.PuppetSpec;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the {@link Planner} knows about one image.
 *
 * @param spec with the stored Puppet attributes, the labels and the settings merged in
 * @param tag null if only swarm services use the image, so that it needs no local tag
 * @param untagged set if the local tag is missing, as after a prune, but a container still runs an
 *     older image. It describes that image as if it had the tag
 * @param quarantinedUnderTag quarantined content that someone has put under the tag. {@code tag}
 *     then shows the image that belongs there
 * @param localTags the content of each of the spec's local tags that exists
 * @param kept the previous images, newest first; observed only for a rollback
 * @param health how the workloads that earlier updates restarted are doing; only those that matter
 *     in this run
 */
public record ObservedImage(
    ImageSpec spec,
    Host host,
    ImageRecord record,
    @Nullable ObservedTag tag,
    @Nullable ObservedTag untagged,
    @Nullable LocalImage quarantinedUnderTag,
    Map<Reference, Content> localTags,
    List<ObservedContainer> containers,
    List<ObservedService> services,
    List<LocalImage> kept,
    List<WorkloadHealth> health,
    Inventory inventory,
    Constraints constraints,
    Tracking tracking) {

  /**
   * The host at the time of the observation.
   *
   * @param identity never changes for one host
   * @param recordsPulls whether only a pulled image has a repository digest, as in Docker's classic
   *     image store
   * @param offline whether registry answers came from the cache, so that nothing may be pulled
   */
  public record Host(
      ZonedDateTime now,
      String identity,
      Platform platform,
      boolean recordsPulls,
      boolean offline) {}

  /**
   * A local tag, and what the registry has under that name.
   *
   * @param local null if the tag is missing
   * @param upstream the answer for the pinned digest if there is one, and else for the tag
   * @param tagOfPin where the tag of a pinned image points now, which is only reported
   * @param pulled false if the local image may have been built on this host
   * @param offeredSource the link to the source code of the registry's image, from its labels
   */
  public record ObservedTag(
      @Nullable LocalImage local,
      Platform platform,
      @Nullable Digest localDigest,
      Upstream upstream,
      Upstream tagOfPin,
      boolean pulled,
      SourceLink offeredSource) {}

  /**
   * A container that was created from one of the image's names.
   *
   * @param image null if the engine no longer has it
   * @param labels the policy in the container's own labels
   * @param action whether this run may restart the container, only pull or only report, unless a
   *     command names the container
   * @param interactive whether it is someone's {@code docker run --rm -i}
   */
  public record ObservedContainer(
      Container container,
      @Nullable LocalImage image,
      UpdatePolicy labels,
      Action action,
      boolean interactive) {

    public boolean runs(Content content) {
      return image != null && content.sameAs(image.content());
    }
  }

  /**
   * A swarm service, and the registry's answer for it on all platforms of the swarm.
   *
   * @param running the version that the service runs; null if neither the registry nor this node
   *     can tell
   * @param job whether it runs to completion, so that an update would run it again
   * @param leader whether this node leads the swarm
   */
  public record ObservedService(
      Service service,
      UpdatePolicy labels,
      Action action,
      @Nullable ImageVersion running,
      Upstream upstream,
      boolean job,
      boolean leader) {}

  public Holds holds() {
    return Holds.of(spec, record, host, constraints);
  }

  public ObservedImage with(Constraints other) {
    return with(other, tracking);
  }

  public ObservedImage with(Tracking other) {
    return with(constraints, other);
  }

  private ObservedImage with(Constraints limits, Tracking other) {
    return new ObservedImage(
        spec,
        host,
        record,
        tag,
        untagged,
        quarantinedUnderTag,
        localTags,
        containers,
        services,
        kept,
        health,
        inventory,
        limits,
        other);
  }

  /** The tag that workloads are moving from, and what they run. */
  public Optional<PreviousTag> previousTag() {
    Reference declared = tracking.moving() ? tracking.declared() : null;
    return Stream.concat(
            containers.stream()
                .map(ObservedContainer::container)
                .flatMap(
                    each ->
                        each
                            .previousTag()
                            .map(name -> new PreviousTag(name, each.imageId(), declared))
                            .stream()),
            services.stream()
                .flatMap(each -> each.service().previousTag().stream())
                .map(name -> new PreviousTag(name, null, declared)))
        .findFirst();
  }

  public Optional<WorkloadHealth> failedProbation() {
    return health.stream()
        .filter(each -> each.verdict() == WorkloadHealth.Verdict.FAILED_PROBATION)
        .findFirst();
  }

  /** The content that the workload runs; empty if that is no longer known. */
  List<ImageVersion> versionsOf(WorkloadHealth workload) {
    return Stream.concat(
            Stream.ofNullable(workload.image()).map(this::versionOf),
            services.stream()
                .filter(
                    each ->
                        workload.workload().kind() == Workload.Kind.SWARM
                            && each.service().name().equals(workload.workload().name()))
                .flatMap(each -> Stream.ofNullable(each.running())))
        .toList();
  }

  /** An image that came from no registry has only its id as a digest. */
  public ImageVersion versionOf(LocalImage image) {
    return new ImageVersion(
        image.digestIn(spec.repository(), record.tag().confirmed()).orElse(image.id()),
        image.content());
  }

  /** The policy for a workload with these labels. A Puppet attribute comes before a label. */
  public UpdatePolicy policyFor(UpdatePolicy labels) {
    PuppetSpec puppet = spec.puppet();
    return (puppet == null ? labels : puppet.policy().over(labels)).over(spec.policy());
  }

  public @Nullable Probe probeFor(UpdatePolicy labels) {
    return policyFor(labels).find(PolicyKey.PROBE).orElse(null);
  }

  /** When the probation ends, unless this observation has ended it. */
  public Optional<Instant> probationUntil() {
    boolean ended =
        !health.isEmpty() && health.stream().allMatch(each -> each.next().probationUntil() == null);
    return record.deployed().last().probationUntil().filter(any -> !ended);
  }
}
