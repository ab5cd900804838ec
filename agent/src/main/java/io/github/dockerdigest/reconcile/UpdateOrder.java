package io.github.dockerdigest.reconcile;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.plan.ComposeDependencies;
import io.github.dockerdigest.plan.DependencyOrder;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.Release;
import io.github.dockerdigest.spec.Group;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.workload.InventoryReader;
import io.github.dockerdigest.workload.WorkloadDrivers;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Orders the updates of a run by their Compose and systemd dependencies. Images that are updated
 * together, as a {@link Release}, share one update, which the plan of their leader runs.
 */
public record UpdateOrder(ReleasePlanner releases) {
  /** Whether the plan may have to run before, after or together with another. */
  public boolean hasOrderConstraints(ImagePlan plan) {
    List<Container> containers =
        plan.containers().stream().map(ImagePlan.ContainerPlan::container).toList();
    return releases.groupOf(plan).isPresent()
        || containers.stream().anyMatch(ComposeDependencies::hasAny)
        || composeOf(plan).haveDependants(containers)
        || plan.containersDue().stream()
            .anyMatch(each -> drivers().hasRelatedUnit(each, plan.spec().policy()));
  }

  /** The plan, and those of the run's other images that it depends on and that have changes. */
  public Map<ImageSpec, ImagePlan> withDependencies(ImageSpec spec, ImagePlan plan) {
    Map<ImageSpec, ImagePlan> plans = new LinkedHashMap<>(Map.of(spec, plan));
    if (releases.peers().size() < 2 || !plan.hasWork()) {
      return plans;
    }
    Release release = releases.releaseOf(spec, plan);
    List<ImagePlan> otherImages = release.members();
    Set<Reference> required =
        release.due().stream()
            .flatMap(each -> requiredImages(each).stream())
            .collect(Collectors.toSet());
    releases.peers().values().stream()
        .filter(peer -> !Collections.disjoint(peer.names(), required))
        .filter(
            peer -> otherImages.stream().noneMatch(each -> each.requested().equals(peer.image())))
        .forEach(
            peer ->
                Optional.of(
                        releases
                            .plan(peer, new InventoryReader(releases.observer().engine()).all())
                            .planOf(peer.image()))
                    .filter(ImagePlan::hasWork)
                    .ifPresent(due -> plans.put(peer, due)));
    return plans;
  }

  /** What each plan waits for. The keys are in an order in which the plans can start. */
  Map<ImageSpec, Waits> of(Map<ImageSpec, ImagePlan> plans) {
    List<ImageSpec> specs = List.copyOf(plans.keySet());
    Map<ImageSpec, ImageSpec> leaders = leadersOf(plans);
    Map<ImageSpec, Set<Reference>> required = new HashMap<>();
    plans.forEach(
        (spec, plan) ->
            required
                .computeIfAbsent(leaders.getOrDefault(spec, spec), any -> new HashSet<>())
                .addAll(specs.size() == 1 ? Set.of() : requiredImages(plan)));
    Map<ImageSpec, List<Reference>> names = new HashMap<>();
    plans.forEach((spec, plan) -> names.put(spec, plan.spec().names()));
    BiPredicate<ImageSpec, ImageSpec> requires =
        (one, other) ->
            !Collections.disjoint(
                    required.getOrDefault(one, Set.of()), requireNonNull(names.get(other)))
                && !one.equals(leaders.getOrDefault(other, other));
    Map<ImageSpec, Waits> order = new LinkedHashMap<>();
    for (ImageSpec spec :
        DependencyOrder.sort(specs, requires.or((one, other) -> other.equals(leaders.get(one))))) {
      order.put(
          spec,
          new Waits(
              order.keySet().stream()
                  .filter(earlier -> earlier.equals(leaders.get(spec)))
                  .findFirst(),
              order.keySet().stream().filter(earlier -> requires.test(spec, earlier)).toList()));
    }
    return order;
  }

  /**
   * What one plan waits for.
   *
   * @param leader the plan whose update includes this image
   * @param dependencies the plans whose workloads must be updated first
   */
  record Waits(Optional<ImageSpec> leader, List<ImageSpec> dependencies) {}

  /**
   * Maps each image to its leader. For the image of a one-shot job, that is the image that waits
   * for the job. For a {@link Group}, it is the first image with changes.
   */
  private Map<ImageSpec, ImageSpec> leadersOf(Map<ImageSpec, ImagePlan> plans) {
    Map<ImageSpec, List<Reference>> otherImages = new LinkedHashMap<>();
    plans.forEach(
        (spec, plan) ->
            otherImages.put(spec, plan.hasWork() ? releases.companionsOf(plan) : List.of()));
    Map<ImageSpec, ImageSpec> leaders = new HashMap<>();
    otherImages.forEach(
        (leader, images) -> {
          if (!leaders.containsKey(leader) && !images.isEmpty()) {
            plans.keySet().stream()
                .filter(other -> !other.equals(leader) && images.contains(other.image()))
                .forEach(other -> leaders.putIfAbsent(other, leader));
          }
        });
    return leaders;
  }

  private Set<Reference> requiredImages(ImagePlan plan) {
    List<Container> due = plan.containersDue();
    return Stream.concat(
            due.stream().anyMatch(ComposeDependencies::hasAny)
                ? composeOf(plan).dependenciesOf(due).stream()
                : Stream.empty(),
            due.stream()
                .filter(each -> each.composeService().isEmpty())
                .flatMap(each -> drivers().requiredByUnitOf(each, plan.spec().policy()).stream()))
        .flatMap(each -> each.reference().stream())
        .flatMap(this::withNewTags)
        .collect(Collectors.toSet());
  }

  /** A dependency may be about to move to another tag of its repository. */
  private Stream<Reference> withNewTags(Reference image) {
    return releases.peers().containsKey(image)
        ? Stream.of(image)
        : Stream.concat(
            Stream.of(image),
            releases.peers().keySet().stream()
                .filter(peer -> peer.repository().equals(image.repository())));
  }

  private static ComposeDependencies composeOf(ImagePlan plan) {
    return new ComposeDependencies(plan.observed().inventory().containers());
  }

  private WorkloadDrivers drivers() {
    return releases.observer().drivers();
  }
}
