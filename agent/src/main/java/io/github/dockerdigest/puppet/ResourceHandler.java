package io.github.dockerdigest.puppet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.plan.Change;
import io.github.dockerdigest.plan.ComposeDependencies;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.PreviousTag;
import io.github.dockerdigest.plan.Remedy;
import io.github.dockerdigest.plan.ResourceRules;
import io.github.dockerdigest.plan.WorkloadNames;
import io.github.dockerdigest.reconcile.Applied;
import io.github.dockerdigest.reconcile.Fact;
import io.github.dockerdigest.reconcile.ImageReport;
import io.github.dockerdigest.reconcile.Outcome;
import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.reconcile.Updater;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.spec.Hook;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.PuppetSpec;
import io.github.dockerdigest.spec.Selection;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.InventoryReader;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans or applies one {@code docker_image_digest} resource with the {@link Reconciler}, and
 * renders the result.
 *
 * <p>A {@link Remedy} is the rollback or start of a container that has failed since its update. The
 * <em>announced</em> version is the one that the resource's subscribers were last refreshed for.
 */
public final class ResourceHandler {
  private final Reconciler reconciler;
  private final Engine engine;
  private final State state;
  private final Resource resource;
  private final Reference image;
  private final CatalogRun run;
  private final Set<String> warnings = new LinkedHashSet<>();
  private final Set<String> restarted = new LinkedHashSet<>();

  public ResourceHandler(Reconciler reconciler, State state, Resource resource, CatalogRun run) {
    this.reconciler = reconciler.withRunImages(run.peersOf(resource));
    this.run = run;
    this.engine = reconciler.observer().engine();
    this.state = state;
    this.resource = resource;
    this.image = resource.image();
  }

  /** Changes nothing in the engine. */
  public ResourceResult plan(Prefetch prefetch) {
    try {
      if (!resource.attributes().selection().services().isEmpty()) {
        // An earlier resource may have made the engine a swarm manager.
        engine.requireAnswer();
      }
      PuppetSpec before = state.images().get(image).puppet();
      storeAttributes();
      Optional<Applied> early = run.appliedEarly(image);
      if (early.isPresent()) {
        return result(List.of(early.get().outcome().summary()), null);
      }
      if (state.journal().has(image)) {
        return result(List.of("would finish an interrupted update"), null);
      }
      if (resource.isAbsent()) {
        return result(
            new ImageRemoval(reconciler, resource.spec()).plan(resource.noop(), warnings::add),
            null);
      }
      Optional.ofNullable(prefetch.warnings().get(resource)).ifPresent(warnings::add);
      List<String> remedies = plannedRemedies();
      if (!remedies.isEmpty()) {
        // A rollback must not wait for the registry.
        return result(remedies, null);
      }
      ImagePlan plan = decide(prefetch);
      if (!resource.noop() && changesRoleInRollout(before)) {
        reconciler.recorder().watchCanary(image);
        reconciler.recorder().recordFact(List.of(), Fact.Scope.PUPPET);
      }
      List<String> changes = withOutsideChange(plan, plannedChanges(plan));
      ResourceResult result = result(changes, plan).with(WorkloadResults.of(plan));
      if (!resource.noop()
          && plan.hasWork()
          && plan.spec().policy().hooks().has(Hook.Point.BEFORE_STOP)) {
        return result.asTentative();
      }
      return plan.workloadFailure()
          .filter(any -> changes.isEmpty())
          .map(result::failingAfterTheRun)
          .orElse(result);
    } catch (AgentException error) {
      return resource.noop() && EngineUnavailableException.isEngineMissing(error)
          ? result(List.of("would check " + image.familiar() + " once Docker runs"), null)
          : ResourceResult.failure(error, List.copyOf(warnings));
    }
  }

  public ResourceResult apply() {
    WorkloadResults workloads = WorkloadResults.NONE;
    try {
      // An earlier resource may have restarted the engine.
      engine.requireAnswer();
      storeAttributes();
      List<String> changes =
          new ArrayList<>(reconciler.recovery().resumeAll(image).requireSuccess());
      if (resource.isAbsent()) {
        changes.addAll(new ImageRemoval(reconciler, resource.spec()).apply());
        state.ifPossible(() -> storeAnnounced(null));
        return result(changes, null);
      }
      Outcome remedy = reconciler.monitor().act(monitoredImage(), Caller.PUPPET);
      Applied applied =
          run.appliedEarly(image).orElseGet(() -> applyAfterDependencies(decideAfter(remedy)));
      run.noteReported(image);
      ImagePlan plan = applied.plan();
      workloads = WorkloadResults.after(plan, engine).withRestarted(List.copyOf(restarted));
      List<String> updated = applied.outcome().requireSuccess();
      changes.addAll(remedy.supersededBy(updated).requireSuccess());
      changes.addAll(withOutsideChange(plan, updated));
      boolean deferred = plan.hasWork() && updated.isEmpty();
      // This write must not be lost, or every run would report the change and refresh subscribers.
      if (!deferred && isOwnTag(plan) && (plan.pull().isPresent() || !plan.restartsHeld())) {
        plan.tag().desired().ifPresent(this::storeAnnounced);
      }
      ResourceRules.requireNotHeldSincePlanned(plan, changes);
      recordFact(Outcome.NOTHING);
      ResourceResult result = result(changes, plan).with(workloads);
      return plan.workloadFailure()
          .filter(any -> reconciler.monitor().hasFailingWorkload(monitoredImage(), Caller.PUPPET))
          .map(result::failingAfterTheRun)
          .orElse(result);
    } catch (AgentException error) {
      recordFact(Outcome.failed(error));
      return ResourceResult.failure(error, List.copyOf(warnings)).with(workloads);
    }
  }

  /**
   * Updates the images that this one depends on, and then this one. Puppet knows neither Compose's
   * {@code depends_on} nor image groups, so it may reach those images' resources only later.
   */
  private Applied applyAfterDependencies(ImagePlan plan) {
    Updater updater = reconciler.updater();
    Map<ImageSpec, ImagePlan> plans = updater.order().withDependencies(resource.spec(), plan);
    if (plans.size() > 1 && isOwnTag(plan) && engine.images().find(image).isEmpty()) {
      // Restarting a dependency also restarts the systemd units that require it. Such a unit would
      // pull this missing tag itself, so first point the tag at the image that its container runs.
      plan.observed()
          .previousTag()
          .map(PreviousTag::id)
          .ifPresent(id -> engine.images().tag(id, image));
    }
    Map<ImageSpec, CompletableFuture<Applied>> started = updater.applyInOrder(plans);
    started.values().forEach(update -> Threads.join(update).all().forEach(this::noteApplied));
    return Threads.join(requireNonNull(started.get(resource.spec())));
  }

  /**
   * Reports each restart to the Puppet module now, and not with its own resource. The module needs
   * the order, because a file that Puppet changes after the restart requires another one.
   */
  private void noteApplied(Applied applied) {
    run.noteApplied(applied);
    restarted.addAll(WorkloadResults.after(applied.plan(), engine).restarted());
  }

  /**
   * Leaves out starting a stopped container, which the prefetch has already tried, except under
   * noop.
   */
  private List<String> plannedRemedies() {
    return reconciler.monitor().remedies(monitoredImage(), Caller.PUPPET).stream()
        .filter(remedy -> resource.noop() || remedy.kind() != Remedy.Kind.START)
        .map(remedy -> remedy.change().planned())
        .toList();
  }

  /**
   * If both the remedy and the new plan have an error, throws the remedy's: a failed update matters
   * more than a registry error.
   */
  private ImagePlan decideAfter(Outcome remedy) {
    try {
      return decide(Prefetch.NONE);
    } catch (AgentException error) {
      throw requireNonNullElse(remedy.error(), error);
    }
  }

  private ImagePlan decide(Prefetch prefetch) {
    ImagePlan plan =
        prefetch
            .planOf(resource, reconciler.observer(), state)
            .orElseGet(() -> reconciler.plan(resource.spec(), inventory()));
    requirePromotedDigest(plan);
    Optional<AgentException> error = plan.error();
    Optional<AgentException> unpullable = reconciler.whyNotPullable(plan);
    if (unpullable.isPresent()) {
      error = unpullable;
      plan = reconciler.offline().plan(resource.spec(), plan.observed().inventory());
    }
    if (ResourceRules.mayPostponeIfRefused(plan)) {
      AgentException refusal = reconciler.preview(resource.spec(), plan).refusal();
      if (refusal != null && refusal.kind() != ErrorKind.CONFIG) {
        throw refusal;
      } else if (refusal != null) {
        warnings.add("the update waits for a later run: " + refusal.getMessage());
        plan = plan.withoutWork();
      }
    }
    ResourceRules.check(plan, error, resource.failOnError(), warnings::add);
    if (!resource.noop() && isOwnTag(plan) && announced() == null) {
      // What the host has when Puppet first manages the image is not a change.
      plan.tag()
          .localVersion()
          .ifPresent(version -> state.ifPossible(() -> storeAnnounced(version)));
    }
    return plan;
  }

  /**
   * Under noop, lists every step. If the update would be refused, that is listed and is not an
   * error, because an earlier resource may remove the cause.
   */
  private List<String> plannedChanges(ImagePlan plan) {
    if (!resource.noop() || !plan.hasWork()) {
      return Change.of(plan, List.of()).stream().map(Change::planned).toList();
    }
    Outcome preview = reconciler.preview(resource.spec(), plan).outcomeOf(image);
    return Stream.concat(
            preview.changes().stream(),
            Stream.ofNullable(preview.error()).map(error -> "would fail: " + error.getMessage()))
        .toList();
  }

  /** Adds a change if the tag was moved outside Puppet, so that subscribers are refreshed. */
  private List<String> withOutsideChange(ImagePlan plan, List<String> changes) {
    return Stream.concat(
            ResourceRules.outsideChange(plan, isOwnTag(plan) ? announced() : null).stream(),
            changes.stream())
        .toList();
  }

  /** Listing all containers is slow on a busy host, so they are first looked up by name. */
  private Inventory inventory() {
    ImageSpec spec = resource.spec();
    InventoryReader reader = new InventoryReader(engine);
    Inventory named = reader.of(spec.selection());
    return spec.related().composeProjects().isEmpty()
            && reconciler.observer().settings().groupOf(image).isEmpty()
            && named.containers().stream().noneMatch(ComposeDependencies::hasAny)
            && new WorkloadNames(spec, named).unmatched().isEmpty()
        ? named
        : reader.of(
            reconciler.observer().settings().groupOf(image).isPresent()
                ? Selection.EVERYTHING
                : spec.selection().andContainers(List.of(Selection.ALL)));
  }

  /**
   * Fails if the image is missing and its staged rollout has no digest for this host. If the
   * resource succeeded, a dependent resource would pull the latest image itself.
   */
  private void requirePromotedDigest(ImagePlan plan) {
    PuppetSpec attributes = resource.attributes();
    if (attributes.staged()
        && attributes.ensure().is(Ensure.State.PRESENT)
        && attributes.needsLocalImage()
        && plan.spec().pin() == null
        && plan.tag().local() == null) {
      throw new AgentException(
          ErrorCode.UPDATE_HELD,
          "%s is missing, and its rollout has no digest for this host yet; wait for the canaries, or see Puppet Server's log"
              .formatted(plan.spec().image().familiar()));
    }
  }

  /**
   * Whether the host has become or ceased to be a canary, or has a new digest in {@code ensure}. A
   * staged rollout must see that in the next facts.
   */
  private boolean changesRoleInRollout(@Nullable PuppetSpec before) {
    PuppetSpec now = resource.attributes();
    return !Objects.equals(now.soak(), before == null ? null : before.soak())
        || !Objects.equals(now.ensure().digest(), before == null ? null : before.ensure().digest());
  }

  /** False if the plan is for a newer tag that {@code track} moves to, and not the declared tag. */
  private boolean isOwnTag(ImagePlan plan) {
    return plan.spec().image().equals(image);
  }

  /** The resource's image, or the newer tag whose workloads are on probation or down. */
  private Reference monitoredImage() {
    return !resource.tracksVersions()
        ? image
        : reconciler.monitor().watched().stream()
            .filter(tag -> !tag.equals(image) && resource.covers(state.images().get(tag)))
            .findFirst()
            .orElse(image);
  }

  private @Nullable ImageVersion announced() {
    PuppetSpec stored = state.images().get(image).puppet();
    return stored == null ? null : stored.announced();
  }

  private void storeAttributes() {
    if (!resource.noop()) {
      state.ifPossible(() -> storeAnnounced(announced()));
    }
  }

  private void storeAnnounced(@Nullable ImageVersion version) {
    state
        .images()
        .update(image, record -> record.withPuppet(resource.attributes().withAnnounced(version)));
  }

  private void recordFact(Outcome outcome) {
    if (resource.isAbsent() || outcome.error() instanceof EngineUnavailableException) {
      return;
    }
    try {
      ImageReport report =
          ImageReport.of(reconciler.plan(resource.spec(), reconciler.inventory()), false);
      reconciler.recorder().recordFact(List.of(report.after(outcome)), Fact.Scope.PUPPET);
    } catch (AgentException notObserved) {
      // The resource's result is still valid, and the next check corrects the fact.
    }
  }

  private ResourceResult result(List<String> changes, @Nullable ImagePlan plan) {
    warnings.addAll(state.warnings());
    return ResourceResult.of(
        changes,
        List.copyOf(warnings),
        plan == null ? null : plan.tag().localDigest(),
        plan == null ? null : plan.tag().remoteDigest());
  }
}
