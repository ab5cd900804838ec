package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineInfo;
import io.github.dockerdigest.engine.EngineRefusal;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.engine.LocalImage;
import io.github.dockerdigest.image.Platform;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes a container like another, on whatever its tag has now. It starts nothing. */
final class Replacements {
  private static final int ALL_NETWORKS_AT_CREATE = 44;

  private final Engine engine;
  private final HostImages images;

  Replacements(Engine engine, HostImages images) {
    this.engine = engine;
    this.images = images;
  }

  ObjectNode requestFor(Inspection old) {
    LocalImage image =
        images
            .find(old.container().imageId(), null)
            .filter(found -> !found.blank())
            .orElseThrow(
                () ->
                    Refusals.of(
                        old,
                        "the engine no longer shows the image that it was made from, so its own"
                            + " settings cannot be told from that image's",
                        "recreate it by hand once"));
    EngineInfo info = engine.info();
    return Recreation.request(
        old,
        new Recreation.Surroundings(
            image.defaults(), borrowedVolumes(old), info.api(), info.hostName()));
  }

  /** Makes it, or completes one that an interrupted run made. */
  Inspection make(String name, ObjectNode request) {
    Containers containers = engine.containers();
    if (containers.named(name).isEmpty()) {
      create(name, request.deepCopy());
    }
    Inspection made =
        containers
            .named(name)
            .orElseThrow(
                () ->
                    new Failure(ErrorKind.ENGINE, "container " + name + " was removed; run again"));
    JsonNode joined = made.json().at("/NetworkSettings/Networks");
    request.at("/NetworkingConfig/EndpointsConfig").properties().stream()
        .skip(1)
        .filter(network -> !joined.has(network.getKey()))
        .forEach(network -> containers.connect(made, network.getKey(), network.getValue()));
    return made;
  }

  private void create(String name, ObjectNode request) {
    if (!engine.info().api().atLeast(ALL_NETWORKS_AT_CREATE)
        && request.at("/NetworkingConfig/EndpointsConfig") instanceof ObjectNode networks) {
      networks.retain(networks.properties().stream().limit(1).map(Map.Entry::getKey).toList());
    }
    followReplacedNeighbours(request.withObjectProperty("HostConfig"));
    try {
      engine.containers().create(name, request, foreignPlatform(Json.text(request.path("Image"))));
    } catch (EngineRefusal refusal) {
      throw Unhealthy.isForWantOfCommand(refusal.reason())
          ? new Unhealthy(
              "container " + SpareNames.real(name) + " gets no command from its image", List.of())
          : refusal;
    }
  }

  /** One that joins a container which is being replaced must join the replacement. */
  private void followReplacedNeighbours(ObjectNode host) {
    for (String setting : Recreation.JOINING) {
      Dependants.joined(host.path(setting))
          .flatMap(engine.containers()::find)
          .flatMap(old -> engine.containers().named(SpareNames.next(old.name(), old.id())))
          .ifPresent(next -> host.put(setting, Recreation.JOINS + next.id()));
    }
  }

  /** An emulated container keeps its architecture only where the engine is told. */
  private @Nullable Platform foreignPlatform(String image) {
    return images
        .find(image, null)
        .map(found -> found.content().platform())
        .filter(
            platform -> !platform.architecture().equals(engine.info().platform().architecture()))
        .orElse(null);
  }

  private Set<String> borrowedVolumes(Inspection container) {
    return Json.strings(container.json().at("/HostConfig/VolumesFrom")).stream()
        .flatMap(source -> engine.containers().find(source.replaceFirst(":.*", "")).stream())
        .flatMap(source -> Json.elements(source.json().path("Mounts")).stream())
        .map(mount -> Json.text(mount.path("Name")))
        .collect(Collectors.toSet());
  }
}
