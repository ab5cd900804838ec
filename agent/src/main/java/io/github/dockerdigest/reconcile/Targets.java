package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.observe.TrackedTags;
import io.github.dockerdigest.plan.DeployedWorkload;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.ImageSpec.Origin;
import io.github.dockerdigest.spec.PolicySettings;
import io.github.dockerdigest.spec.PuppetSpec;
import io.github.dockerdigest.spec.Selection;
import io.github.dockerdigest.spec.VersionRange;
import io.github.dockerdigest.state.State;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a {@link Request} into the images to reconcile, each with its {@link ImageSpec}. */
record Targets(
    Engine engine, State state, PolicySettings settings, Inventory inventory, Request request) {
  private static final Pattern IMAGE_ID = Pattern.compile("(?:sha256:)?([0-9a-f]{12,64})");

  /**
   * The spec for a command that only reports. It selects the swarm services, so that an image that
   * only they use is not reported as missing for lack of a local tag.
   */
  static ImageSpec forStatus(Reference image, Inventory inventory) {
    Selection selection =
        inventory.servicesOf(image).isEmpty()
            ? Selection.NONE
            : new Selection(List.of(), List.of(Selection.ALL));
    return ImageSpec.of(image, Caller.COMMAND, Origin.ARGUMENT, selection);
  }

  /** In the order of the arguments, or else sorted by name. */
  List<Target> list() {
    Stream<Target> unknownServices =
        inventory.swarmError().stream()
            .filter(any -> request.isForAllImages() || !request.selection().services().isEmpty())
            .map(error -> new Target.Reported(ImageReport.failed("swarm services", error)));
    return Stream.concat(images().stream(), unknownServices).toList();
  }

  private List<Target> images() {
    if (request.isForAllImages()) {
      return discover();
    }
    List<Reference> ofWorkloads = names().imagesOf(request.selection());
    if (request.images().isEmpty()) {
      return ofWorkloads.stream()
          .map(names()::sourceOfLocalTag)
          .distinct()
          .map(image -> target(image, Origin.ARGUMENT))
          .toList();
    }
    List<Target> targets = request.images().stream().map(this::named).toList();
    if (!ofWorkloads.isEmpty() && targets.stream().allMatch(Target.Image.class::isInstance)) {
      requireNamed(ofWorkloads, targets);
    }
    return targets;
  }

  private void requireNamed(List<Reference> ofWorkloads, List<Target> targets) {
    Set<Reference> named = new HashSet<>();
    for (Target target : targets) {
      ImageSpec spec = ((Target.Image) target).spec();
      named.addAll(spec.withStored(state.images().get(spec.image()).puppet()).names());
    }
    for (Reference image : ofWorkloads) {
      if (!named.contains(image) && !named.contains(state.images().get(image).declared())) {
        throw new AgentException(
            ErrorCode.INVALID_ARGUMENTS,
            "a workload that was named runs %s, which was not; name that image too, or name no image"
                .formatted(image.familiar()));
      }
    }
  }

  private Target named(String text) {
    try {
      Matcher id = IMAGE_ID.matcher(text);
      Optional<LocalImage> byId =
          id.matches()
              ? engine.images().find(text).filter(image -> image.id().hex().startsWith(id.group(1)))
              : Optional.empty();
      if (byId.isEmpty()) {
        return target(names().imageOf(text), Origin.ARGUMENT);
      }
      List<Container> users =
          inventory.containers().stream()
              .filter(user -> user.imageId().equals(byId.get().id()))
              .toList();
      return new Target.Reported(ImageReport.byId(text, byId.get().content().platform(), users));
    } catch (AgentException error) {
      return new Target.Reported(ImageReport.failed(Reference.asTyped(text), error));
    }
  }

  private List<Target> discover() {
    Map<Reference, Origin> images = new TreeMap<>(Comparator.comparing(Reference::toString));
    Inventory selected = inventory.withLabels(settings.select()::discovers);
    Stream.concat(
            selected.references(),
            // The containers of an unfinished update may have temporary names, or be gone.
            state.journal().unfinished().stream().flatMap(update -> update.references().stream()))
        .forEach(image -> images.put(image, Origin.DISCOVERED));
    settings.images().forEach(image -> images.put(image, Origin.CONFIGURED));
    for (ImageRecord record : state.images().all()) {
      if (record.deployed().last().isWatched() && !hasReturnedToAnotherTag(record)) {
        // A systemd unit or a --rm container that has crashed has no container left.
        images.putIfAbsent(record.image(), Origin.DISCOVERED);
      }
      PuppetSpec puppet = record.puppet();
      if (puppet != null && puppet.needsLocalImage()) {
        puppet.localTags().forEach(images::remove);
        images.put(record.image(), puppet.discovered() ? Origin.DISCOVERED : Origin.CONFIGURED);
      }
    }
    // Drop a tag if all its workloads have moved to newer tags, which are listed themselves.
    TrackedTags tracked = new TrackedTags(state.images(), inventory);
    images.keySet().removeIf(image -> !tracked.inUse(image).equals(image));
    List<Target> targets = new ArrayList<>();
    images.forEach((image, origin) -> targets.add(target(image, origin)));
    selected.containers().stream()
        .filter(container -> container.reference().isEmpty())
        .collect(Collectors.groupingBy(Container::image, TreeMap::new, Collectors.toList()))
        .forEach(
            (id, users) -> targets.add(new Target.Reported(ImageReport.byId(id, null, users))));
    return targets;
  }

  /**
   * After a move to a newer tag was rolled back, that tag's record still lists the workloads,
   * although they no longer use it.
   */
  private boolean hasReturnedToAnotherTag(ImageRecord record) {
    return record.deployed().last().workloads().stream()
        .filter(DeployedWorkload::isWatched)
        .allMatch(
            workload ->
                Stream.concat(
                        inventory.containers().stream()
                            .filter(each -> each.name().equals(workload.name()) && !each.stopped())
                            .flatMap(each -> each.reference().stream()),
                        inventory.services().stream()
                            .filter(each -> each.name().equals(workload.name()))
                            .flatMap(each -> each.follows().stream()))
                    .anyMatch(
                        tag ->
                            tag.repository().equals(record.image().repository())
                                && !tag.equals(record.image())));
  }

  private Target target(Reference image, Origin origin) {
    try {
      if (origin == Origin.ARGUMENT) {
        // A flag such as --track counts as set for each image that the command names.
        VersionRange.of(settings.rangeFlags()).ifPresent(range -> range.requireVersion(image));
      }
      return new Target.Image(
          origin == Origin.ARGUMENT && request.statusOnly()
              ? forStatus(image, inventory)
              : ImageSpec.of(
                  image, request.caller(), origin, request.localTags(), request.selection()));
    } catch (AgentException error) {
      return new Target.Reported(ImageReport.failed(image, error));
    }
  }

  private ImageNames names() {
    return new ImageNames(engine, state, settings.images(), inventory);
  }
}
