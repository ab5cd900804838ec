package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Everything needed to recreate one container of a Compose service. It holds secrets.
 *
 * @param notes the JSON that is stored for this container, as part of the {@link ComposeNotes}
 */
record ComposeReplica(JsonNode notes) {
  static ComposeReplica of(
      Engine engine, HostImages images, Inspection old, ComposeDefinition definition) {
    ContainerTemplate template =
        new ContainerFactory(engine, images).templateOf(withUserSet(old, definition));
    // On an overlay network, the engine shows an address that it chose as if it were configured.
    List<String> dynamic =
        Json.elements(template.networks()).stream()
            .filter(network -> Json.text(network.path("Scope")).equals("swarm"))
            .map(network -> Json.text(network.path("Name")))
            .filter(name -> !definition.fixesAddressOn(name))
            .toList();
    ObjectNode notes = Json.object().put("id", old.id()).put("name", old.name());
    template.withDynamicAddress(dynamic).writeTo(notes);
    notes.set("references", definition.references(old, engine.containers()));
    ObjectNode dependencies = notes.putObject("ties");
    Stream.concat(Dependants.joinedBy(old).stream(), Dependants.volumesFrom(old).stream())
        .flatMap(reference -> engine.containers().find(reference).stream())
        .forEach(other -> dependencies.put(other.id(), other.name()));
    ObjectNode files = notes.putObject("files");
    for (String path : definition.writtenFiles(old)) {
      engine
          .files()
          .read(old, path)
          .ifPresent(archive -> files.put(path, Base64.getEncoder().encodeToString(archive)));
    }
    return new ComposeReplica(notes);
  }

  String name() {
    return Json.text(notes.path("name"));
  }

  /** Whether {@code container} is this replica's old container, or has its name. */
  boolean isFor(Inspection container) {
    return container.id().equals(Json.text(notes.path("id"))) || container.name().equals(name());
  }

  /** A copy, which the caller may change. */
  ContainerTemplate template() {
    return ContainerTemplate.readFrom(notes.deepCopy()).orElseThrow();
  }

  /** The same replica with another template. */
  JsonNode notesWith(ContainerTemplate template) {
    ObjectNode changed = notes.deepCopy();
    template.writeTo(changed);
    return changed;
  }

  /** See {@link ComposeDefinition#references}. */
  ObjectNode references() {
    return notes.path("references").deepCopy();
  }

  /**
   * The names of the containers whose namespaces or volumes the replica shares, keyed by their old
   * ids.
   */
  Map<String, String> dependencies() {
    return Json.stringMap(notes.path("ties"));
  }

  /** The configs and secrets that Compose wrote into the container, as tar archives by path. */
  Map<String, byte[]> files() {
    Map<String, byte[]> files = new LinkedHashMap<>();
    Json.stringMap(notes.path("files"))
        .forEach((path, archive) -> files.put(path, Base64.getDecoder().decode(archive)));
    return files;
  }

  @Override
  public String toString() {
    return "container " + name();
  }

  /**
   * Marks the settings in the Compose files as set by the user, even if they equal the image's
   * defaults.
   */
  private static Inspection withUserSet(Inspection old, ComposeDefinition definition) {
    ObjectNode json = old.json().deepCopy();
    String settings =
        Stream.of(
                Stream.of(old.container().label(ImageDefaults.USER_SET)),
                definition.settings(),
                // `compose build` also puts some of these on the image.
                old.container().labels().keySet().stream()
                    .filter(key -> key.startsWith("com.docker.compose."))
                    .map(key -> "Labels." + key))
            .flatMap(Function.identity())
            .collect(Collectors.joining(","));
    json.withObject("/Config/Labels").put(ImageDefaults.USER_SET, settings);
    return new Inspection(json);
  }
}
