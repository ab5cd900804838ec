package io.github.dockerdigest.puppet;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.execute.ImageRetention;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.plan.Remedy;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.reconcile.Fact;
import io.github.dockerdigest.reconcile.ImageReport;
import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.state.LastCatalog;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.NewTags;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The operations that concern all {@code docker_image_digest} resources of a Puppet run, such as
 * the prefetch. {@link ResourceHandler} handles a single resource.
 */
public record Catalog(Reconciler reconciler, State state) {

  /** A tag on the host, for {@code puppet resource}. */
  public record Instance(Reference image, @Nullable Digest digest, Platform platform) {}

  /**
   * Forgets the stored Puppet attributes of all other images, unless this catalog is from a one-off
   * {@code puppet apply}. No image is deleted.
   */
  public void retainOnly(Set<Reference> images, LastCatalog.Source source) {
    state.ifPossible(
        () -> {
          if (!state
              .lastCatalog()
              .source()
              .map(last -> source.replaces(last, !images.isEmpty()))
              .orElse(true)) {
            return;
          }
          state.images().all().stream()
              .filter(record -> record.puppet() != null && !images.contains(record.image()))
              .map(ImageRecord::image)
              .forEach(this::forget);
          if (images.isEmpty()) {
            state.lastCatalog().namedNone();
          } else {
            state.lastCatalog().namedImages(source);
          }
        });
  }

  /**
   * Does the repairs that no resource in the catalog will do: resumes interrupted updates, and
   * rolls back or starts containers that have failed since their update. Returns a warning for
   * each.
   */
  public List<String> resumeUnmanaged(List<Resource> resources) {
    List<Update> unmanaged =
        reconciler.recovery().interrupted().stream()
            .filter(
                update ->
                    resources.stream()
                        .map(Resource::image)
                        .noneMatch(update.references()::contains))
            .toList();
    List<String> warnings = new ArrayList<>();
    reconciler
        .recovery()
        .resume(unmanaged)
        .forEach((update, outcome) -> warnings.add(update.name() + ": " + outcome.summary()));
    reconciler
        .monitor()
        .actOnAll(Caller.PUPPET, image -> remediesBeforeResource(image, resources))
        .forEach((image, outcome) -> warnings.add(image.familiar() + ": " + outcome.summary()));
    return warnings;
  }

  /**
   * Asks the registries about all resources at once. An error is reported when the resource is
   * applied, as an earlier resource may still fix it.
   */
  public Prefetch prefetch(List<Resource> resources) {
    try {
      boolean noUpdateInProgress = state.journal().unfinished().isEmpty();
      Instant lastEvent = reconciler.observer().engine().lastEventTime();
      Inventory inventory = reconciler.inventory();
      Reconciler run =
          reconciler.withRunImages(
              resources.stream().filter(each -> !each.isAbsent()).map(Resource::spec));
      Map<Resource, ImagePlan> plans = new ConcurrentHashMap<>();
      Threads.map(
          resources,
          Reconciler.CONCURRENT_CHECKS,
          resource -> tryPlan(run, resource, inventory).map(plan -> plans.put(resource, plan)));
      // Images with a digest in `ensure` were not looked up in the registry, so leave their entries
      // in the fact as the last check wrote them.
      reconciler
          .recorder()
          .recordFact(
              plans.values().stream()
                  .filter(plan -> plan.tag().decision().reason() != Reason.PINNED)
                  .map(plan -> ImageReport.of(plan, false))
                  .toList(),
              Fact.Scope.PUPPET);
      Map<Resource, String> warnings = restoreTags(plans);
      plans
          .values()
          .removeIf(
              plan ->
                  !noUpdateInProgress
                      || plan.hasWork()
                      || plan.error().isPresent()
                      || plan.workloadFailure().isPresent()
                      // A docker::run or docker_compose may switch these containers to this tag
                      // before Puppet reaches the resource.
                      || !NewTags.candidates(plan.spec(), inventory).isEmpty()
                      || plan.tag().decision().reason() == Reason.GROUP);
      return new Prefetch(plans, lastEvent, reconciler.observer().settings(), warnings);
    } catch (AgentException noEngineYet) {
      // Docker may be installed later in this run.
      return Prefetch.NONE;
    }
  }

  public List<Instance> instances() {
    List<Reference> tags =
        reconciler.observer().engine().images().tags().stream()
            .filter(tag -> !tag.repository().host().equals(ImageRetention.HOST))
            .toList();
    return Threads.map(tags, Reconciler.CONCURRENT_CHECKS, this::instance).stream()
        .flatMap(Optional::stream)
        .toList();
  }

  /**
   * The repairs to make now, and not as a change of the image's resource. A stopped container is
   * started now, because as a change it would refresh the resource's subscribers in every run.
   */
  private Set<Remedy.Kind> remediesBeforeResource(Reference image, List<Resource> resources) {
    ImageRecord record = state.images().get(image);
    return resources.stream()
        .filter(resource -> resource.covers(record))
        .findFirst()
        .map(resource -> resource.noop() ? Set.<Remedy.Kind>of() : Set.of(Remedy.Kind.START))
        .orElse(Remedy.ALL);
  }

  /**
   * Moves a local tag back if someone has pointed it at a quarantined (rolled back) image that no
   * container runs. As a change of the resource, this would restart its subscribers for nothing.
   */
  private Map<Resource, String> restoreTags(Map<Resource, ImagePlan> plans) {
    Map<Resource, String> warnings = new HashMap<>();
    plans.forEach(
        (resource, plan) -> {
          if (!resource.noop() && plan.onlyRestoresTag()) {
            warnings.put(
                resource,
                "someone had put quarantined content under the tag: "
                    + reconciler.apply(resource.spec(), plan).outcome().summary());
          }
        });
    return warnings;
  }

  private void forget(Reference image) {
    state.images().update(image, record -> record.withPuppet(null));
    reconciler.recorder().forgetIfUnused(image);
  }

  private Optional<Instance> instance(Reference tag) {
    Digest confirmed = state.images().get(tag).tag().confirmed();
    return reconciler
        .observer()
        .images()
        .find(tag, null)
        .map(
            image ->
                new Instance(
                    tag,
                    image.digestIn(tag.repository(), confirmed).orElse(null),
                    image.content().platform()));
  }

  private static Optional<ImagePlan> tryPlan(
      Reconciler reconciler, Resource resource, Inventory inventory) {
    try {
      return resource.isAbsent()
          ? Optional.empty()
          : Optional.of(reconciler.plan(resource.spec(), inventory));
    } catch (AgentException error) {
      return Optional.empty();
    }
  }
}
