package io.github.dockerdigest.plan;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.plan.ImagePlan.ContainerPlan;
import io.github.dockerdigest.plan.ImagePlan.ServicePlan;
import io.github.dockerdigest.plan.ImagePlan.TagPlan;
import io.github.dockerdigest.plan.ObservedImage.ObservedContainer;
import io.github.dockerdigest.plan.ObservedImage.ObservedTag;
import io.github.dockerdigest.spec.Action;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.ImageSpec.Origin;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.Selection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Decides what to pull, tag and restart for one image. {@link Holds} has the rules that delay or
 * forbid an update.
 */
public final class Planner {
  private static final List<Status> WORST_FIRST =
      List.of(Status.UNKNOWN, Status.OUTDATED, Status.HELD, Status.CURRENT);

  private final ObservedImage observed;
  private final ImageSpec spec;
  private final RestartScope scope;

  private Planner(ObservedImage observed) {
    this.observed = observed;
    this.spec = observed.spec();
    this.scope = RestartScope.of(observed);
  }

  public static ImagePlan plan(ObservedImage observed) {
    ImagePlan plan = new Planner(observed).plan();
    if (observed.spec().isRollback()) {
      return RollbackPlanner.plan(plan);
    }
    return observed.spec().policy().get(PolicyKey.ACTION) == Action.REPORT
        ? plan.withoutWork()
        : plan;
  }

  /** Whether only swarm services use the image, so that this node needs no local tag for it. */
  public static boolean needsNoTag(ImageSpec spec, List<Service> services) {
    Selection selection = spec.selection();
    return spec.localTags().isEmpty()
        && ((selection.onlyServices() && (spec.isResource() || !services.isEmpty()))
            || services.stream()
                .anyMatch(
                    service -> spec.origin() == Origin.DISCOVERED || selection.includes(service)));
  }

  private ImagePlan plan() {
    List<ServicePlan> services =
        observed.services().stream()
            .map(service -> ServicePlanner.plan(observed, service))
            .toList();
    if (observed.tag() == null) {
      return new ImagePlan(
          observed, summarize(services), List.of(), List.of(), services, List.of(), false, null);
    }
    // A missing image is pulled without delay. But the holds do apply if a prune has only removed
    // the tag of an image that still runs, or if containers are moving to a new tag. While the
    // update is held, the tag is put on the image that runs.
    Optional<TagPlan> untagged =
        Optional.ofNullable(observed.untagged())
            .map(running -> TagPlanner.plan(observed, running))
            .filter(
                running ->
                    running.decision().target() == null || observed.previousTag().isPresent());
    ObservedTag observedTag =
        untagged.isPresent() ? requireNonNull(observed.untagged()) : observed.tag();
    TagPlan tag =
        limitPull(untagged.orElseGet(() -> TagPlanner.plan(observed, observedTag)), observedTag);
    Optional<Decision> hold = tag.desired().flatMap(observed.holds()::onRestart);
    List<WorkloadHealth> crashedWorkloads =
        scope.crashedWorkloads(observed.containers()).stream()
            .filter(each -> hold.isEmpty() && isBehind(each, tag))
            .toList();
    List<ContainerPlan> selected =
        observed.containers().stream()
            .map(
                each ->
                    plan(
                        each,
                        tag,
                        hold.isEmpty()
                            && crashedWorkloads.stream()
                                .noneMatch(other -> other.has(each.container().name()))))
            .toList();
    List<ContainerPlan> containers = withAwaitedJobs(selected, tag);
    boolean showsHold =
        tag.decision().status() == Status.CURRENT
            && (containers.stream().anyMatch(ContainerPlan::awaitsRestart)
                || tag.localVersion().filter(observed.holds()::forbids).isPresent());
    boolean tagIsWrong =
        (untagged.isPresent() || observed.quarantinedUnderTag() != null)
            && tag.decision().target() == null
            && !observed.tracking().moving();
    // Unverified content must not reach the users of the image's other local tags.
    List<Reference> localTags =
        hold.filter(each -> each.reason() == Reason.UNSIGNED).isPresent()
            ? List.of()
            : spec.localTags();
    return new ImagePlan(
        observed,
        showsHold ? hold.map(tag::with).orElse(tag) : tag,
        tagsToMove(tag, tagIsWrong ? spec.names() : localTags),
        containers,
        services,
        crashedWorkloads,
        hold.isPresent(),
        null);
  }

  /**
   * If a container to be restarted waits for a one-shot job, such as a migration, that job runs on
   * the new content first.
   */
  private List<ContainerPlan> withAwaitedJobs(List<ContainerPlan> containers, TagPlan tag) {
    List<Container> due =
        containers.stream()
            .filter(ContainerPlan::due)
            .map(ContainerPlan::container)
            .filter(each -> !each.stopped() || scope.hasFailed(each.name()))
            .toList();
    if (due.stream().noneMatch(ComposeDependencies::hasAny)) {
      return containers;
    }
    List<Container> jobs =
        new ComposeDependencies(observed.inventory().containers()).jobsAwaitedBy(due);
    Content desired = tag.desired().orElseThrow().content();
    return containers.stream()
        .map(
            each ->
                jobs.contains(each.container())
                        && spec.selection().followsItsImage(each.container())
                        && (!each.observed().runs(desired) || each.container().neverStarted())
                    ? each.asJob()
                    : each)
        .toList();
  }

  private static boolean isBehind(WorkloadHealth workload, TagPlan tag) {
    LocalImage image = workload.image();
    return tag.desired()
        .filter(desired -> image == null || !desired.content().sameAs(image.content()))
        .isPresent();
  }

  /** Without a local tag, the image has the status of the service that is furthest behind. */
  private TagPlan summarize(List<ServicePlan> services) {
    Platform platform = observed.host().platform();
    return services.stream()
        .min(Comparator.comparingInt(each -> WORST_FIRST.indexOf(each.decision().status())))
        .map(
            worst ->
                new TagPlan(
                    null,
                    platform,
                    worst.decision().withoutTarget(),
                    worst.service().digest().orElse(null),
                    worst.observed().upstream().digest(),
                    worst.observed().upstream().error()))
        .orElseGet(
            () ->
                new TagPlan(
                    null,
                    platform,
                    Decision.local("no service here follows it"),
                    null,
                    null,
                    null));
  }

  /** Drops a pull that this run must not make. */
  private TagPlan limitPull(TagPlan tag, ObservedTag observedTag) {
    Decision decision = tag.decision();
    if (decision.target() == null) {
      return tag;
    }
    if (observed.host().offline()) {
      return tag.with(decision.withoutTarget());
    }
    // docker::run would pull a missing image by its tag, which may have moved since the check.
    boolean missingAndSigned =
        spec.isResource()
            && tag.local() == null
            && observed.constraints().signatures().signer(decision.target().digest()).isPresent();
    // On Docker's classic image store, `prune --all` removes a tag of an image in use if the image
    // has another tag.
    Content offered = decision.target().content();
    boolean runsAlready =
        !observed.containers().isEmpty()
            && observed.containers().stream().allMatch(each -> each.runs(offered));
    if (spec.isDiscovered()
        && spec.pin() == null
        && !observedTag.pulled()
        && !missingAndSigned
        && !runsAlready) {
      // A third party may own the same name in a public registry.
      return tag.with(decision.skip("it may have been built here, so name it to pull it"));
    }
    if (spec.caller() != Caller.RESIDENT && spec.policy().get(PolicyKey.ACTION) == Action.REPORT) {
      return tag.with(decision.skip("its action is report, so name it to pull it"));
    }
    return tag.with(DockerComposeGuard.of(observed).limit(decision));
  }

  private ContainerPlan plan(ObservedContainer container, TagPlan tag, boolean mayRestart) {
    LocalImage local = tag.local();
    ImageVersion target = tag.decision().target();
    boolean stale =
        local != null
            && !container.container().imageId().equals(local.id())
            && !container.runs(local.content());
    boolean behind = target == null ? stale : !container.runs(target.content());
    return new ContainerPlan(
        container,
        stale,
        stale && scope.skips(container),
        behind && mayRestart && scope.includes(container));
  }

  private List<Reference> tagsToMove(TagPlan tag, List<Reference> names) {
    return tag.desired().stream()
        .flatMap(
            desired ->
                names.stream()
                    .filter(name -> !desired.content().sameAs(observed.localTags().get(name))))
        .toList();
  }
}
