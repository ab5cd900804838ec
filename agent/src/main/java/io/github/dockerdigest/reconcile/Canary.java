package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.engine.Task;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.observe.Observer;
import io.github.dockerdigest.observe.TrackedTags;
import io.github.dockerdigest.plan.DeployedWorkload;
import io.github.dockerdigest.plan.Deployment;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.ImagePlan.ContainerPlan;
import io.github.dockerdigest.plan.ImagePlan.ServicePlan;
import io.github.dockerdigest.plan.ImagePlan.TagPlan;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.ObservedImage;
import io.github.dockerdigest.plan.Planner;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.plan.Trials;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.ImageSpec.Origin;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.Probe;
import io.github.dockerdigest.spec.PuppetSpec;
import io.github.dockerdigest.spec.Selection;
import io.github.dockerdigest.spec.UpdatePolicy;
import io.github.dockerdigest.state.Journal;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.InventoryReader;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records how long this host has run each {@link Content} of an image in good health, as {@link
 * Trials}. The host is a canary, which gets new content before the rest of the fleet, for each
 * image whose Puppet resource has a {@code soak} time. This class asks no registry.
 */
public record Canary(Observer observer, State state) {
  private static final Logger LOG = LoggerFactory.getLogger(Canary.class);

  /** Never fails: a missed observation only delays the rollout to the other hosts. */
  public void watch(List<ImageRecord> records) {
    Supplier<Inventory> inventory = Lazy.of(new InventoryReader(observer.engine())::all);
    Set<Reference> watched = new HashSet<>();
    for (ImageRecord record : records) {
      try {
        Reference image = record.puppet() == null ? record.declared() : record.image();
        PuppetSpec puppet =
            image.equals(record.image()) ? record.puppet() : state.images().get(image).puppet();
        if (puppet != null && puppet.soak() != null && watched.add(image)) {
          record(image, puppet, puppet.soak(), inventory.get());
        }
      } catch (AgentException error) {
        LOG.debug("could not observe the canary of {}: {}", record.image(), error.getMessage());
        if (error instanceof EngineUnavailableException) {
          return;
        }
      }
    }
  }

  /**
   * Each newer tag that the policy key {@code track} moves workloads to has trials of its own, so
   * versions are never mixed.
   */
  private void record(Reference image, PuppetSpec puppet, Duration soak, Inventory inventory) {
    Selection selection =
        puppet.selection().equals(Selection.NONE) ? Selection.EVERYTHING : puppet.selection();
    if (!selection.services().isEmpty()) {
      inventory.requireServices();
    }
    ImageSpec spec =
        new ImageSpec(
            image,
            Caller.PUPPET,
            Origin.CONFIGURED,
            puppet.localTags(),
            selection,
            puppet,
            UpdatePolicy.EMPTY);
    List<Reference> movedTo = new TrackedTags(state.images(), inventory).of(image);
    List<Reference> inUse =
        Stream.concat(
                Stream.of(image).filter(own -> movedTo.isEmpty() || inventory.uses(own)),
                movedTo.stream())
            .toList();
    if (isUpdating(image)) {
      return;
    }
    for (Reference tag : inUse) {
      observe(
              Planner.plan(
                  observer
                      .offline()
                      .observe(tag.equals(image) ? spec : spec.forNewerTag(tag), inventory)))
          .filter(observation -> !isUpdating(image))
          .ifPresent(
              observation -> state.trials().update(tag, trials -> trials.after(observation, soak)));
    }
    state.images().all().stream()
        .filter(
            each ->
                each.image().equals(image)
                    || (each.puppet() == null && each.declared().equals(image)))
        .map(ImageRecord::image)
        .filter(
            tag ->
                !inUse.contains(tag)
                    && state.trials().get(tag).trials().stream()
                        .anyMatch(trial -> trial.until() == null))
        .forEach(left -> state.trials().update(left, Trials::ended));
  }

  /** During an update or a move to another tag, neither the old content nor the new is judged. */
  private boolean isUpdating(Reference image) {
    Journal journal = state.journal();
    return journal.has(image)
        || journal.unfinished().stream()
            .flatMap(update -> update.references().stream())
            .anyMatch(other -> other.repository().equals(image.repository()));
  }

  private Optional<Trials.Observation> observe(ImagePlan plan) {
    TagPlan tag = plan.tag();
    Digest local = tag.localDigest();
    // While a move to a new tag is held back, that tag points at the previous tag's image.
    if (local == null || plan.runningTag().isPresent()) {
      return Optional.empty();
    }
    Selection selection = plan.spec().selection();
    // For each container and task, when it started; empty unless it is healthy on the tag's
    // content.
    List<Optional<Instant>> healthySince =
        Stream.concat(
                plan.containers().stream()
                    .flatMap(each -> healthySince(each, selection, plan.observed())),
                plan.services().stream()
                    .flatMap(each -> healthySince(each, selection, local, plan.observed())))
            .toList();
    return Optional.of(
        new Trials.Observation(
            tag.local() == null ? local : tag.local().content().fingerprint(),
            local,
            tag.decision().status() == Status.CURRENT ? tag.remoteDigest() : null,
            healthySince.contains(Optional.<Instant>empty()) || plan.workloadFailure().isPresent()
                ? null
                : healthySince.stream()
                    .flatMap(Optional::stream)
                    .max(Comparator.naturalOrder())
                    .orElse(null),
            plan.observed().host().now().toInstant(),
            plan.observed().probationUntil().isPresent(),
            probationStart(plan.observed()).orElse(null)));
  }

  /** Empty unless the last update had a probation, a time in which a failure is rolled back. */
  private static Optional<Instant> probationStart(ObservedImage observed) {
    Deployment last = observed.record().deployed().last();
    return last.workloads().stream()
        .filter(any -> !last.policy().get(PolicyKey.PROBATION).isZero())
        .map(DeployedWorkload::since)
        .max(Comparator.naturalOrder());
  }

  /**
   * A container that has exited with status 0, or has never started, counts only if the Puppet
   * resource names it.
   */
  private Stream<Optional<Instant>> healthySince(
      ContainerPlan plan, Selection selection, ObservedImage observed) {
    if (!selection.includes(plan.container())) {
      return Stream.empty();
    }
    return observer.engine().containers().find(plan.container().id()).stream()
        .filter(now -> selection.names(plan.container()) || now.running() || now.exitCode() != 0)
        .map(
            now ->
                Optional.of(now.startedAt())
                    .filter(
                        any ->
                            isHealthy(now)
                                && !plan.stale()
                                && passes(observed.probeFor(plan.observed().labels()), now.id())));
  }

  private Stream<Optional<Instant>> healthySince(
      ServicePlan plan, Selection selection, Digest local, ObservedImage observed) {
    Service service = plan.service();
    if (!selection.includes(service) || service.isJob()) {
      return Stream.empty();
    }
    boolean stable =
        !service.isUpdating() && (!plan.stale() || service.digest().equals(Optional.of(local)));
    return observer.engine().swarm().tasks(service).stream()
        .filter(Task::desired)
        .map(
            task ->
                Optional.of(task.createdAt())
                    .filter(
                        any ->
                            stable
                                && task.running()
                                && passes(
                                    observed.probeFor(plan.observed().labels()),
                                    task.containerId())));
  }

  /** Also true if the probe cannot be run, as for a task on another node. */
  private boolean passes(@Nullable Probe probe, String containerId) {
    return probe == null
        || !observer
            .health()
            .reader()
            .probe(probe, observer.engine().containers().find(containerId))
            .hasFailed();
  }

  private static boolean isHealthy(Inspection container) {
    String health = container.health();
    return container.state().equals("running") && (health.isEmpty() || health.equals("healthy"));
  }
}
