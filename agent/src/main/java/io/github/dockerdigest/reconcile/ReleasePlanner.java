package io.github.dockerdigest.reconcile;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.observe.Observer;
import io.github.dockerdigest.observe.TrackedTags;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.Planner;
import io.github.dockerdigest.plan.Release;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.Group;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.ImageSpec.Origin;
import io.github.dockerdigest.spec.Selection;
import io.github.dockerdigest.state.State;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * Plans a {@link Release}: an image together with those that must be updated with it. These are the
 * images of its {@link Group}, and of the one-shot jobs that its containers wait for. They are
 * observed only if the image itself has something to deploy.
 *
 * @param peers the specs of all images in this run
 */
public record ReleasePlanner(Observer observer, State state, Map<Reference, ImageSpec> peers) {
  public Release plan(ImageSpec spec, Inventory inventory) {
    return releaseOf(
        spec, new VersionTracker(observer, state).plan(spec, inventory, peers.keySet()));
  }

  /** Extends {@code own}, the plan for {@code spec}, to its whole release. */
  Release releaseOf(ImageSpec spec, ImagePlan own) {
    Group group = groupOf(own).orElse(null);
    if (!own.hasWork() && (group == null || !own.isBehind())) {
      return Release.of(own);
    }
    if (spec.isRollback()) {
      return group == null || onlyUndoesPull(own) ? Release.of(own) : rollback(own, group);
    }
    Release release =
        group == null
            ? Release.of(own)
            : new Release(
                group.images().stream()
                    .flatMap(
                        image ->
                            image.equals(own.declared())
                                ? Stream.of(own)
                                : member(inUse(image, own), spec, own).stream())
                    .toList(),
                group);
    release =
        release.after(
            release.otherJobImages().stream().map(image -> jobImage(image, own)).toList());
    return release.members().size() == 1 ? Release.of(own) : release.resolved(this::labelsOf);
  }

  /** The images that {@link #releaseOf} may add to the plan. */
  List<Reference> companionsOf(ImagePlan plan) {
    return Stream.concat(
            groupOf(plan).stream()
                .flatMap(group -> group.images().stream())
                .map(image -> inUse(image, plan)),
            Release.of(plan).otherJobImages().stream())
        .toList();
  }

  Optional<Group> groupOf(ImagePlan plan) {
    return observer.settings().groupOf(plan.declared());
  }

  /** A group lists the tags that the user wrote, but the workloads may have moved to newer ones. */
  private Reference inUse(Reference declared, ImagePlan beside) {
    return peers.containsKey(declared)
        ? declared
        : new TrackedTags(state.images(), beside.observed().inventory()).inUse(declared);
  }

  ReleasePlanner with(Observer other) {
    return new ReleasePlanner(other, state, peers);
  }

  /**
   * The plan for another image of the group; empty if this host does not run it. If that image is
   * not part of this run, only a command may change it, as Puppet changes only its own resources.
   */
  private Optional<ImagePlan> member(Reference image, ImageSpec spec, ImagePlan own) {
    ImageSpec peer = peers.get(image);
    if (peer != null) {
      return Optional.of(planWithSameInventory(own, peer));
    }
    Inventory inventory = own.observed().inventory();
    if (spec.origin() != Origin.ARGUMENT
        && inventory.createdFrom(List.of(image)).isEmpty()
        && inventory.servicesOf(image).isEmpty()) {
      return Optional.empty();
    }
    Selection selection =
        spec.selection().equals(Selection.NONE) ? Selection.NONE : Selection.EVERYTHING;
    ImagePlan plan =
        planWithSameInventory(own, ImageSpec.of(image, spec.caller(), Origin.ARGUMENT, selection));
    return Optional.of(spec.caller() == Caller.COMMAND ? plan : plan.withoutWork());
  }

  /** If a job's image is not part of this run, the job uses the local tag as it is. */
  private ImagePlan jobImage(Reference image, ImagePlan own) {
    ImageSpec peer = peers.get(image);
    return peer != null
        ? planWithSameInventory(own, peer)
        : Planner.plan(
                observer
                    .offline()
                    .observe(
                        ImageSpec.of(image, own.spec().caller(), Origin.DISCOVERED, Selection.NONE),
                        own.observed().inventory()))
            .withoutWork();
  }

  /**
   * The images that were updated together are rolled back together. An error for one image does not
   * stop the others.
   */
  private Release rollback(ImagePlan own, Group group) {
    Instant update = own.observed().record().relations().groupUpdate();
    List<ImagePlan> members = new ArrayList<>();
    TrackedTags tags = new TrackedTags(state.images(), own.observed().inventory());
    for (Reference declared : group.images()) {
      Reference image = tags.inUse(declared);
      try {
        if (declared.equals(own.declared())) {
          members.add(own);
        } else if (update != null
            && update.equals(state.images().get(image).relations().groupUpdate())) {
          members.add(
              planWithSameInventory(
                  own,
                  ImageSpec.of(
                      image, own.spec().caller(), Origin.GROUP_ROLLBACK, Selection.EVERYTHING)));
        }
      } catch (AgentException error) {
        LoggerFactory.getLogger(ReleasePlanner.class)
            .warn("{} is not rolled back with its group: {}", image.familiar(), error.getMessage());
      }
    }
    return new Release(members, null);
  }

  /** Whether a rollback only returns the tag to what the agent last put under it. */
  private static boolean onlyUndoesPull(ImagePlan plan) {
    LocalImage restored = plan.rollbackTo();
    return restored != null
        && restored.id().equals(plan.observed().record().deployed().last().tagged())
        && plan.namesDue().isEmpty()
        && plan.servicesDue().isEmpty();
  }

  ImagePlan planWithSameInventory(ImagePlan own, ImageSpec spec) {
    Observer same = own.observed().host().offline() ? observer.offline() : observer;
    return new VersionTracker(same, state).plan(spec, own.observed().inventory(), peers.keySet());
  }

  private Map<String, String> labelsOf(ImagePlan plan) {
    JsonNode defaults =
        plan.nextVersion()
            .map(observer.images()::defaultsOf)
            .or(() -> Optional.ofNullable(plan.tag().local()).map(LocalImage::defaults))
            .or(
                () ->
                    plan.services().stream()
                        .flatMap(each -> Stream.ofNullable(each.observed().running()))
                        .findFirst()
                        .map(observer.images()::defaultsOf))
            .orElseGet(Json::object);
    return Json.stringMap(defaults.path("Labels"));
  }
}
