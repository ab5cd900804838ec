package io.github.dockerdigest.plan;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.plan.ObservedImage.ObservedContainer;
import io.github.dockerdigest.plan.ObservedImage.ObservedService;
import io.github.dockerdigest.spec.ImageSpec;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The decisions for one image: its status, and what this run would change. A container or a service
 * is <i>due</i> if this run would restart or update it.
 *
 * @param tagsToMove the local tags that do not have the desired content
 * @param crashedWorkloads the failed systemd units and {@code --rm} containers to restart. A crash
 *     removes their container, so they are restarted from their stored {@link DeployedWorkload}
 * @param restartsHeld whether a quarantine or the window forbids restarts on the tag's content
 * @param rollbackTo the previous image that a rollback restores
 */
public record ImagePlan(
    ObservedImage observed,
    TagPlan tag,
    List<Reference> tagsToMove,
    List<ContainerPlan> containers,
    List<ServicePlan> services,
    List<WorkloadHealth> crashedWorkloads,
    boolean restartsHeld,
    @Nullable LocalImage rollbackTo) {

  /**
   * The decision for the local tag.
   *
   * @param error why the registry gave no usable answer
   */
  public record TagPlan(
      @Nullable LocalImage local,
      Platform platform,
      Decision decision,
      @Nullable Digest localDigest,
      @Nullable Digest remoteDigest,
      @Nullable AgentException error) {

    /** An image that came from no registry has only its id as a digest. */
    public Optional<ImageVersion> localVersion() {
      return Optional.ofNullable(local)
          .map(
              image ->
                  new ImageVersion(requireNonNullElse(localDigest, image.id()), image.content()));
    }

    /** What the tag has after this run. */
    public Optional<ImageVersion> desired() {
      return Optional.ofNullable(decision.target()).or(this::localVersion);
    }

    TagPlan with(Decision other) {
      return new TagPlan(local, platform, other, localDigest, remoteDigest, error);
    }
  }

  /**
   * The decision for a container.
   *
   * @param stale whether its content differs from the local tag's
   * @param skipped whether it is stale, but is only restarted if someone names it
   * @param due whether this run restarts it
   * @param job whether it is a one-shot container, such as a migration, that must run to completion
   *     before the containers that wait for it are restarted
   */
  public record ContainerPlan(
      ObservedContainer observed, boolean stale, boolean skipped, boolean due, boolean job) {
    ContainerPlan(ObservedContainer observed, boolean stale, boolean skipped, boolean due) {
      this(observed, stale, skipped, due, false);
    }

    ContainerPlan asJob() {
      return new ContainerPlan(observed, stale, false, true, true);
    }

    public Container container() {
      return observed.container();
    }

    boolean awaitsRestart() {
      return stale && !skipped;
    }
  }

  /**
   * The decision for a swarm service.
   *
   * @param target the image that this run gives it; null if this run leaves it alone
   */
  public record ServicePlan(
      ObservedService observed, Decision decision, @Nullable Reference target) {
    public Service service() {
      return observed.service();
    }

    public boolean stale() {
      return decision.status() == Status.OUTDATED || decision.status() == Status.HELD;
    }
  }

  public ImageSpec spec() {
    return observed.spec();
  }

  /**
   * The image that the run was asked about. With {@code track}, the plan may be for a newer tag.
   */
  public Reference requested() {
    return observed.tracking().requested();
  }

  /** The name under which the settings or Puppet have the image. */
  public Reference declared() {
    return observed.tracking().declared();
  }

  public Optional<ImageVersion> pull() {
    return Optional.ofNullable(tag.decision().target());
  }

  /** The new content that this run deploys or, if it only reports, would deploy. */
  public Optional<ImageVersion> nextVersion() {
    return pull()
        .or(
            () ->
                services.stream()
                    .flatMap(each -> Stream.ofNullable(each.decision().target()))
                    .findFirst())
        .or(
            () ->
                Optional.ofNullable(observed.tag())
                    .filter(any -> tag.decision().awaitsPull())
                    .map(each -> each.upstream().offered()));
  }

  public List<Container> containersDue() {
    return containers.stream().filter(ContainerPlan::due).map(ContainerPlan::container).toList();
  }

  /** The names of the containers that this run restarts, also of those that are gone. */
  public List<String> namesDue() {
    return Stream.concat(
            containersDue().stream().map(Container::name),
            crashedWorkloads.stream().map(each -> each.workload().name()))
        .toList();
  }

  public List<Container> jobs() {
    return containers.stream().filter(ContainerPlan::job).map(ContainerPlan::container).toList();
  }

  public List<ServicePlan> servicesDue() {
    return services.stream().filter(service -> service.target() != null).toList();
  }

  public boolean hasWork() {
    return pull().isPresent()
        || rollbackTo != null
        || !tagsToMove.isEmpty()
        || !namesDue().isEmpty()
        || !servicesDue().isEmpty();
  }

  /** Whether the only work is to move the tag off quarantined content that no container runs. */
  public boolean onlyRestoresTag() {
    return observed.quarantinedUnderTag() != null
        && pull().isEmpty()
        && !tagsToMove.isEmpty()
        && namesDue().isEmpty()
        && servicesDue().isEmpty()
        && containers.stream().noneMatch(this::runsQuarantined);
  }

  /** Whether something is out of date and not held back, whether or not this run updates it. */
  public boolean isBehind() {
    PendingTag newer = observed.tracking().newer();
    return tag.decision().awaitsPull()
        || (newer != null && newer.hold() == null)
        || observed.quarantinedUnderTag() != null
        || services.stream().anyMatch(service -> service.decision().status() == Status.OUTDATED)
        || (tag.decision().status() != Status.HELD
            && containers.stream().anyMatch(ContainerPlan::awaitsRestart));
  }

  public Optional<AgentException> error() {
    return Stream.concat(
            Stream.of(
                tag.error(),
                observed.constraints().signatures().error(),
                observed.tracking().error()),
            services.stream().map(each -> each.observed().upstream().error()))
        .filter(Objects::nonNull)
        .findFirst();
  }

  /** The error for a workload that has failed since its update, and is still failing. */
  public Optional<AgentException> workloadFailure() {
    String image = spec().image().familiar();
    return observed.health().stream()
        .filter(WorkloadHealth::isFailing)
        .findFirst()
        .map(
            failing ->
                new AgentException(
                    ErrorCode.WORKLOAD_DOWN,
                    failing.problem()
                        + (failing.verdict() == WorkloadHealth.Verdict.FAILED_PROBATION
                                ? "; `docker-digest sync %s` rolls it back, unless rollback is off"
                                : "; see `docker-digest history %s`, and fix it, roll it back or"
                                    + " remove it")
                            .formatted(image)));
  }

  public boolean runsQuarantined(ContainerPlan container) {
    LocalImage image = container.observed().image();
    return image != null
        && !container.container().stopped()
        && observed.record().quarantines(image.content());
  }

  public boolean runsQuarantined(ServicePlan service) {
    ImageVersion running = service.observed().running();
    return running != null && observed.record().quarantines(running.content());
  }

  /**
   * The same plan, in which the workloads with these ids are no longer due. A crashed workload has
   * no container, so its name is its id.
   */
  public ImagePlan without(Predicate<String> ids) {
    return new ImagePlan(
        observed,
        tag,
        tagsToMove,
        containers.stream()
            .map(
                each ->
                    ids.test(each.container().id())
                        ? new ContainerPlan(each.observed(), each.stale(), each.skipped(), false)
                        : each)
            .toList(),
        services.stream()
            .map(
                each ->
                    ids.test(each.service().id())
                        ? new ServicePlan(each.observed(), each.decision(), null)
                        : each)
            .toList(),
        crashedWorkloads.stream().filter(each -> !ids.test(each.workload().name())).toList(),
        restartsHeld,
        rollbackTo);
  }

  /** The same plan, in which these containers run as jobs. */
  ImagePlan withJobs(Predicate<ContainerPlan> isJob) {
    return new ImagePlan(
        observed,
        tag,
        tagsToMove,
        containers.stream().map(each -> isJob.test(each) ? each.asJob() : each).toList(),
        services,
        crashedWorkloads,
        restartsHeld,
        rollbackTo);
  }

  /**
   * The tag that the workloads had before, if this tag is not current and still points at that
   * tag's image. That is so while a move to this tag is held.
   */
  public Optional<Reference> runningTag() {
    LocalImage local = tag.local();
    return observed
        .previousTag()
        .or(() -> Optional.ofNullable(observed.record().relations().previousTag()))
        .filter(
            previous ->
                local != null
                    && local.id().equals(previous.id())
                    && tag.decision().status() != Status.CURRENT)
        .map(PreviousTag::name);
  }

  /** The older tag that this rollback returns the containers to, after a move by {@code track}. */
  public Optional<Reference> returnsTo() {
    return TagMoves.returnOf(observed.record(), rollbackTo);
  }

  public ImagePlan with(Tracking tracking) {
    return new ImagePlan(
        observed.with(tracking),
        tag,
        tagsToMove,
        containers,
        services,
        crashedWorkloads,
        restartsHeld,
        rollbackTo);
  }

  /** The same statuses, with nothing to do in this run. */
  public ImagePlan withoutWork() {
    ImagePlan idle = without(id -> true);
    return new ImagePlan(
        observed,
        tag.with(tag.decision().withoutTarget()),
        List.of(),
        idle.containers,
        idle.services,
        List.of(),
        restartsHeld,
        null);
  }

  /**
   * The tag's decision, unless a hook holds the update, or a missing signature holds a workload
   * although someone has pulled the image under the tag.
   */
  public Decision decisionToReport() {
    return heldByHook().or(this::unsignedWorkload).orElse(tag.decision());
  }

  private Optional<Decision> unsignedWorkload() {
    if (tag.decision().status() != Status.CURRENT
        || !observed.constraints().signatures().required()) {
      return Optional.empty();
    }
    return services.stream()
        .map(ServicePlan::decision)
        .filter(each -> each.reason() == Reason.UNSIGNED)
        .findFirst()
        .or(
            () ->
                tag.localVersion()
                    .flatMap(observed.holds()::unsigned)
                    .filter(any -> new AwaitedJobs(this).haveNewContent()));
  }

  /** Present if a before-stop hook has held this update back. Each run asks the hook again. */
  public Optional<Decision> heldByHook() {
    List<ImageVersion> deferred = observed.record().deployed().deferred();
    return UpdatePlanner.deploys(this).stream()
        .filter(version -> hasWork() && deferred.stream().anyMatch(version::sameAs))
        .findFirst()
        .map(
            any ->
                Decision.held(
                    Reason.HOOK,
                    "a before-stop hook answered \"not now\"; each run asks it again"));
  }
}
