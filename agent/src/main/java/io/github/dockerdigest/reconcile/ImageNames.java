package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Spelling;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.observe.Observer;
import io.github.dockerdigest.observe.TrackedTags;
import io.github.dockerdigest.plan.DeployedWorkload;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.spec.Selection;
import io.github.dockerdigest.state.State;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Resolves a name that a user typed: an image, or a container or service, which means its image. A
 * bare word such as {@code redis} is an image if this host has, uses or is configured for {@code
 * redis:latest}.
 *
 * @param configured the images in the settings
 */
public record ImageNames(
    Engine engine, State state, Collection<Reference> configured, Inventory inventory) {
  private static final Pattern BARE_WORD = Pattern.compile("[a-zA-Z0-9][\\w.-]*");

  public static ImageNames of(Reconciler reconciler) {
    Observer observer = reconciler.observer();
    return new ImageNames(
        observer.engine(),
        reconciler.recovery().state(),
        observer.settings().images(),
        reconciler.inventory());
  }

  public static boolean mayBeWorkload(String text) {
    return BARE_WORD.matcher(text).matches();
  }

  /** For a command that also takes an image that is new to this host. */
  Reference imageOf(String text) {
    if (!mayBeWorkload(text) || Reference.tryParse(text).filter(this::isOnHost).isPresent()) {
      return Reference.parse(text);
    }
    List<Reference> images =
        Stream.concat(
                Stream.ofNullable(containers().get(text)), Stream.ofNullable(services().get(text)))
            .findFirst()
            .map(image -> List.of(followed(text, image)))
            .orElseGet(
                () ->
                    inventory.containers().stream()
                        .filter(each -> each.composeService().equals(text))
                        .flatMap(each -> each.reference().stream())
                        .distinct()
                        .toList());
    if (images.size() > 1) {
      throw new AgentException(
          ErrorCode.INVALID_ARGUMENTS,
          text + " is a service of several Compose projects; name a container or an image");
    }
    return images.isEmpty() ? Reference.parse(text) : sourceOfLocalTag(images.get(0));
  }

  /** Throws for an unknown name, for commands in which a typo would otherwise go unnoticed. */
  public Reference requireKnown(String text) {
    Reference image = imageOf(text);
    if (isOnHost(image)
        || containers().containsValue(Optional.of(image))
        || !state.images().get(image).isSafeToDelete()) {
      return sourceOfLocalTag(image);
    }
    List<String> known =
        Stream.of(
                containers().keySet().stream(),
                services().keySet().stream(),
                inventory.references().map(Reference::familiar))
            .flatMap(names -> names)
            .toList();
    throw new AgentException(
        ErrorCode.WORKLOAD_NOT_FOUND,
        "this host has no container, service or image named %s (see `docker-digest check`)%s"
            .formatted(text, Spelling.suggestion(text, known)));
  }

  /**
   * The named image, or the newer tag that its workloads have moved to; see {@link TrackedTags}.
   */
  public Reference inUse(String text) {
    return new TrackedTags(state.images(), inventory)
        .inUse(mayBeWorkload(text) ? requireKnown(text) : Reference.parse(text));
  }

  /** The images of the workloads that a selection names. */
  List<Reference> imagesOf(Selection selection) {
    List<String> services = inventory.swarmError().isEmpty() ? selection.services() : List.of();
    return Stream.concat(
            imagesOf("container", selection.containers(), containers(), "docker ps --all"),
            imagesOf("service", services, services(), "docker service ls"))
        .toList();
  }

  /**
   * If {@code name} is in the {@code local_tags} of a Puppet resource, returns that resource's
   * image, as no registry has such a tag. Otherwise returns {@code name}.
   */
  Reference sourceOfLocalTag(Reference name) {
    return state.images().all().stream()
        .filter(record -> record.puppet() != null && record.puppet().localTags().contains(name))
        .map(ImageRecord::image)
        .findFirst()
        .orElse(name);
  }

  private boolean isOnHost(Reference image) {
    return inventory.references().anyMatch(image::equals)
        || configured.contains(image)
        || state.images().get(image).puppet() != null
        || engine.images().find(image.localName()).isPresent();
  }

  private Map<String, Optional<Reference>> containers() {
    Map<String, Optional<Reference>> containers = new TreeMap<>();
    // Another run may be replacing the container right now.
    state.journal().unfinished().stream()
        .flatMap(update -> update.workloads().stream())
        .filter(workload -> workload.kind() != Workload.Kind.SWARM)
        .forEach(workload -> containers.put(workload.name(), Optional.of(workload.image())));
    // A systemd unit or a --rm container that has crashed has no container left.
    state.images().all().stream()
        .flatMap(record -> record.deployed().last().workloads().stream())
        .map(DeployedWorkload::workload)
        .filter(workload -> workload.kind() == Workload.Kind.SYSTEMD || workload.hasAutoRemove())
        .forEach(workload -> containers.put(workload.name(), Optional.of(workload.image())));
    inventory.containers().forEach(each -> containers.put(each.name(), each.reference()));
    return containers;
  }

  private Map<String, Optional<Reference>> services() {
    Map<String, Optional<Reference>> services = new TreeMap<>();
    inventory.services().forEach(each -> services.put(each.name(), each.follows()));
    return services;
  }

  private static Stream<Reference> imagesOf(
      String kind, List<String> names, Map<String, Optional<Reference>> known, String listCommand) {
    return names.stream()
        .filter(name -> !name.equals(Selection.ALL))
        .map(
            name -> {
              Optional<Reference> image = known.get(name);
              if (image == null) {
                throw new AgentException(
                    ErrorCode.WORKLOAD_NOT_FOUND,
                    "this engine has no %s named %s (see `%s`)%s"
                        .formatted(
                            kind, name, listCommand, Spelling.suggestion(name, known.keySet())));
              }
              return followed(kind + " " + name, image);
            });
  }

  private static Reference followed(String workload, Optional<Reference> image) {
    return image.orElseThrow(
        () ->
            new AgentException(
                ErrorCode.INVALID_ARGUMENTS,
                workload
                    + " was made from an image id, so it follows no tag; make it from a name"));
  }
}
