package io.github.dockerdigest.workload;

import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineInfo;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.Workload;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * Plans the recreation of Compose services, and of the services that depend on their containers.
 */
final class ComposePlanner {
  private final Engine engine;
  private final Containers containers;
  private final HostImages images;
  private final ComposeProgram compose;
  private final Dependants dependants;

  ComposePlanner(Engine engine, HostImages images, ComposeProgram compose, Dependants dependants) {
    this.engine = engine;
    this.containers = engine.containers();
    this.images = images;
    this.compose = compose;
    this.dependants = dependants;
  }

  /**
   * Whether Compose manages the container. Its labels alone do not prove that: an image from {@code
   * docker commit} has all the labels of the container that it was made from.
   */
  boolean owns(Inspection inspection) {
    Container container = inspection.container();
    return ComposeService.of(container).isPresent()
        && !images.inheritsLabel(ComposeService.HASH, container);
  }

  /** Each service comes before the services that share its namespaces or volumes. */
  List<Workload> plan(List<Inspection> stale, Definitions definitions) {

    Map<String, List<Inspection>> services = new LinkedHashMap<>();
    Deque<Inspection> queue = new ArrayDeque<>(stale);
    while (!queue.isEmpty()) {
      Inspection container = queue.remove();
      ComposeService service = serviceOf(container);
      List<Inspection> replicas = service.replicas(containers);
      services.remove(service.toString());
      services.put(service.toString(), replicas);
      for (Inspection replica : replicas) {
        Stream.concat(dependants.joining(replica).stream(), mountingVolumesOf(replica))
            .filter(dependant -> !ComposeService.isOneOff(dependant.container()))
            .filter(dependant -> !service.includes(dependant.container()))
            .forEach(
                dependant -> {
                  boolean selected =
                      stale.stream().anyMatch(each -> each.id().equals(dependant.id()));
                  new DependantCheck(images, definitions.selection())
                      .check(replica, dependant, selected, owns(dependant));
                  queue.add(dependant);
                });
      }
    }
    Set<String> staleIds = stale.stream().map(Inspection::id).collect(Collectors.toSet());
    return services.values().stream()
        .filter(each -> !each.isEmpty())
        .map(
            replicas ->
                replicas.stream()
                    .filter(each -> staleIds.contains(each.id()))
                    .findFirst()
                    .flatMap(outdated -> edited(replicas, outdated, definitions))
                    .orElseGet(() -> unedited(replicas)))
        .toList();
  }

  /** {@code volumes_from} keeps working, but the next {@code up} would recreate these services. */
  private Stream<Inspection> mountingVolumesOf(Inspection source) {
    return dependants.mountingVolumesOf(source).stream()
        .filter(other -> Dependants.volumesFrom(other).contains(source.id()))
        .filter(this::owns);
  }

  /** Empty unless the update also deploys an edit of the service's files. */
  private Optional<Workload> edited(
      List<Inspection> replicas, Inspection outdated, Definitions definitions) {
    Reference tag = definitions.tagOf(outdated);
    return definitions
        .declared(serviceOf(outdated))
        .map(service -> ComposeModel.readShared(compose, service))
        .flatMap(
            model ->
                ComposeEdit.of(model, outdated, tag, containers)
                    .map(
                        edit -> {
                          List<ComposeReplica> saved =
                              showsAllSettings(replicas) ? saved(replicas, model) : List.of();
                          return new ComposeNotes(ComposeNotes.of(model, replicas, saved))
                              .with(edit)
                              .movedTo(tag);
                        }))
        .or(
            () ->
                definitions.tags().containsKey(outdated.name())
                    ? refuseNewTag(outdated, tag)
                    : Optional.empty());
  }

  private static Optional<Workload> refuseNewTag(Inspection replica, Reference tag) {
    throw serviceOf(replica)
        .needsUp(
            "its files name "
                + tag.familiar()
                + ", but use a variable whose value is unknown here");
  }

  /**
   * Whether the engine shows enough to recreate the replicas without Compose. Podman's Docker API
   * omits settings, and without the image's defaults the user's settings cannot be identified.
   * Throws if the replicas could not be rolled back.
   */
  private boolean showsAllSettings(List<Inspection> replicas) {
    ComposeService service = serviceOf(replicas.get(0));
    Set<String> numbers = new HashSet<>();
    Map<Digest, Optional<LocalImage>> oldImages = new HashMap<>();
    for (Inspection replica : replicas) {
      if (replica.state().equals("paused")) {
        throw Refusals.of(service, replica + " is paused", "unpause or stop it");
      }
      if (!numbers.add(replica.container().label(ComposeService.NUMBER))) {
        throw service.needsUp("an interrupted run of Compose has left " + replica + " behind");
      }
      if (replica.container().reference().isEmpty()
          || oldImages
              .computeIfAbsent(replica.container().imageId(), id -> images.describe(id, null))
              .isEmpty()) {
        throw service.needsUp(
            "the engine no longer has the image of "
                + replica
                + ", so there is no image to roll back to");
      }
    }
    return engine.info().store() != EngineInfo.Store.PODMAN
        && oldImages.values().stream()
            .flatMap(Optional::stream)
            .noneMatch(LocalImage::lacksDetails);
  }

  private Workload unedited(List<Inspection> replicas) {
    Inspection first = replicas.get(0);
    ComposeService service = serviceOf(first);
    boolean showsAllSettings = showsAllSettings(replicas);
    if (!new ComposeFiles(service).areReadable() && new OwnContainer(engine).find().isPresent()) {
      return withoutFiles(replicas, showsAllSettings);
    }
    ComposeModel model = ComposeModel.readShared(compose, service);
    if (!showsAllSettings) {
      ComposeModel asStarted = model.asStarted(first, engine.files(), true);
      new ComposeDrift(engine, asStarted, replicas).requireNone();
      return ComposeNotes.of(asStarted, replicas, List.of());
    }
    if (!new ComposeFiles(service).areSelfContainedAndUnchangedSince(first.createdAt())
        && engine.files().hasUnpackedFile(first, model.definition().writtenFiles(first))) {
      // The file may be a config or a secret that an edit has removed, and the service still needs.
      new ComposeDrift(engine, model.asStarted(first, engine.files(), true), replicas)
          .requireSameDefinition();
    }
    if (!model.definition().hooks().isEmpty()) {
      model = model.asStarted(first, engine.files(), false);
      new ComposeDrift(engine, model, replicas).requireSameHooks();
    }
    return ComposeNotes.of(model, replicas, saved(replicas, model));
  }

  /** For an agent whose container lacks the host's files. The replicas' own settings are kept. */
  private Workload withoutFiles(List<Inspection> replicas, boolean showsAllSettings) {
    Inspection first = replicas.get(0);
    ComposeService service = serviceOf(first);
    String remedy = "give the agent's container " + new ComposeFiles(service).mountOptions();
    if (!showsAllSettings || engine.files().hasUnpackedFile(first, List.of())) {
      throw Refusals.of(
          service, "it may have configs, secrets or settings that only its files show", remedy);
    }
    LoggerFactory.getLogger(ComposePlanner.class)
        .warn(
            "the files of {} cannot be read, so any hooks and update_config in them are ignored;"
                + " {}",
            service,
            remedy);
    ComposeModel model = ComposeModel.empty(compose, service);
    return ComposeNotes.of(model, replicas, saved(replicas, model));
  }

  private List<ComposeReplica> saved(List<Inspection> replicas, ComposeModel model) {
    return replicas.stream()
        .map(each -> ComposeReplica.of(engine, images, each, model.definition()))
        .toList();
  }

  private static ComposeService serviceOf(Inspection container) {
    return ComposeService.of(container.container()).orElseThrow();
  }
}
