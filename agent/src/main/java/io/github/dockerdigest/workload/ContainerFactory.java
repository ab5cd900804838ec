package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineInfo;
import io.github.dockerdigest.engine.EngineRefusal;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.inventory.LocalImage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Creates a copy of a container from the current image of its tag. It starts nothing. */
final class ContainerFactory {
  private static final int API_MINOR_WITH_ALL_NETWORKS = 44;
  static final Set<String> PREDEFINED_NETWORKS = Set.of("bridge", "host", "none");

  private final Engine engine;
  private final Containers containers;
  private final HostImages images;

  ContainerFactory(Engine engine, HostImages images) {
    this.engine = engine;
    this.containers = engine.containers();
    this.images = images;
  }

  ContainerTemplate templateOf(Inspection old) {
    LocalImage image =
        images
            .describe(old.container().imageId(), null)
            .filter(found -> !found.lacksDetails())
            .orElseThrow(
                () ->
                    Refusals.of(
                        old,
                        "the engine no longer shows the image that it was created from, so its own"
                            + " settings cannot be separated from the image's defaults",
                        "recreate it by hand once"));
    EngineInfo info = engine.info();
    ObjectNode request =
        CreateRequest.request(
            old,
            new CreateRequest.Context(
                image.defaults(), containers.configuredMac(old), info.api(), info.hostName()));
    // The name stays valid if the joined container is replaced.
    rejoin(request, joined -> Optional.of(joined.name()));
    ArrayNode networks = Json.object().arrayNode();
    request.at(Endpoints.IN_REQUEST).properties().stream()
        .map(Map.Entry::getKey)
        .filter(name -> !PREDEFINED_NETWORKS.contains(name))
        .flatMap(name -> engine.networks().definition(name).stream())
        // A swarm worker shows an overlay network only while it is in use, and cannot prune it.
        .filter(
            network ->
                !info.swarmNode().isEmpty() || !Json.text(network.path("Scope")).equals("swarm"))
        .forEach(networks::add);
    return new ContainerTemplate(request, old.json().path("Mounts"), networks)
        .withDynamicAddress(
            old.autoRemove() && engine.isLocal() ? Endpoints.withAssignedAddress(old) : List.of());
  }

  /** Creates the container, or completes one that an interrupted run created. */
  Inspection create(String name, ContainerTemplate template) {
    return create(name, template, (request, image) -> {});
  }

  /** {@code adjust} may change the create request, for the image that its tag has. */
  Inspection create(
      String name, ContainerTemplate template, BiConsumer<ObjectNode, LocalImage> adjust) {
    for (JsonNode network : template.networks()) {
      if (!engine.networks().exists(Json.text(network.path("Name")))) {
        engine.networks().create(network);
      }
    }
    if (containers.named(name).isEmpty()) {
      sendCreate(name, template, adjust);
    }
    Inspection created = containers.named(name).orElseThrow(() -> new Removed("container " + name));
    if (!Dependants.volumesFrom(created).isEmpty() && created.state().equals("created")) {
      engine.files().registerVolumes(created);
    }
    JsonNode joined = created.json().at("/NetworkSettings/Networks");
    template.request().at(Endpoints.IN_REQUEST).properties().stream()
        .skip(1)
        .filter(network -> !joined.has(network.getKey()))
        .forEach(network -> containers.connect(created, network.getKey(), network.getValue()));
    return created;
  }

  /** Removes a replaced container, and the unused volumes that its other mounts hid. */
  void removeOld(Inspection old) {
    containers.remove(old);
    Mount.hidden(old.json().path("Mounts"))
        .forEach(volume -> engine.volumes().remove(volume.source()));
  }

  /**
   * Whether a network that the container is on, or a container whose namespace it joins, has been
   * removed.
   */
  boolean hasLostDependency(Inspection container, ContainerTemplate template) {
    JsonNode endpoints = container.json().at("/NetworkSettings/Networks");
    return Dependants.joinedBy(container).stream().anyMatch(id -> containers.find(id).isEmpty())
        || Json.elements(template.networks()).stream()
            .map(network -> Json.text(network.path("Name")))
            .map(
                name ->
                    Optional.of(Json.text(endpoints.path(name).path("NetworkID")))
                        .filter(id -> !id.isEmpty())
                        .orElse(name))
            .anyMatch(network -> !engine.networks().exists(network));
  }

  private void sendCreate(
      String name, ContainerTemplate template, BiConsumer<ObjectNode, LocalImage> adjust) {
    List<Mount> mounts = Mount.of(template.mounts());
    mounts.stream().filter(Mount::isVolume).forEach(volume -> requireVolume(name, volume));
    ObjectNode request = template.request().deepCopy();
    String tag = Json.text(request.path("Image"));
    LocalImage image = images.find(tag, null).orElseThrow(() -> new Removed("image " + tag));
    adjust.accept(request, image);
    ImageDefaults.markUserSet(request, image.defaults(), mounts);
    VolumeMounts.reattach(request.withObjectProperty("HostConfig"), mounts, containers::find);
    // If the container joins a namespace of a container that is being replaced, it must join the
    // replacement.
    rejoin(
        request, old -> containers.named(TempNames.next(old.name(), old.id())).map(Inspection::id));
    if (!engine.info().api().atLeast(API_MINOR_WITH_ALL_NETWORKS)
        && request.at(Endpoints.IN_REQUEST) instanceof ObjectNode networks) {
      networks.retain(networks.properties().stream().limit(1).map(Map.Entry::getKey).toList());
    }
    try {
      containers.create(name, request, foreignPlatform(image));
    } catch (EngineRefusal refusal) {
      throw Unhealthy.isMissingCommand(refusal.reason())
          ? new Unhealthy(
              "container " + TempNames.original(name) + " gets no command from its image",
              List.of())
          : refusal;
    }
  }

  /** The engine would create an empty volume of that name, and the service would start on it. */
  private void requireVolume(String container, Mount volume) {
    if (!engine.volumes().exists(volume.source())) {
      throw new AgentException(
          ErrorCode.VOLUME_LOST,
          "container %s has lost its volume at %s, which was removed during the update; run `docker volume create %s`, and restore its data"
              .formatted(
                  TempNames.original(container), Text.printable(volume.target()), volume.source()));
    }
  }

  /**
   * Replaces each joined container in the request with the name or id that {@code other} returns.
   */
  private void rejoin(ObjectNode request, Function<Inspection, Optional<String>> other) {
    ObjectNode host = request.withObjectProperty("HostConfig");
    for (String setting : CreateRequest.NAMESPACE_SETTINGS) {
      Dependants.joined(host.path(setting))
          .flatMap(containers::find)
          .flatMap(other)
          .ifPresent(container -> host.put(setting, CreateRequest.CONTAINER_PREFIX + container));
    }
  }

  /** An emulated container keeps its architecture only if the request names it. */
  private @Nullable Platform foreignPlatform(LocalImage image) {
    Platform platform = image.content().platform();
    return platform.architecture().equals(engine.info().platform().architecture())
        ? null
        : platform;
  }
}
