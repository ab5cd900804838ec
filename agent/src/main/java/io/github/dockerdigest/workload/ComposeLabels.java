package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.inventory.LocalImage;
import java.util.Optional;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/**
 * Updates the ids in a replica's Compose labels, so that the next {@code compose up} recreates the
 * replica only if the files were edited.
 */
final class ComposeLabels {
  private static final String IMAGE = "com.docker.compose.image";
  private static final Pattern CONTAINER_ID = Pattern.compile("[0-9a-f]{64}");

  private final Engine engine;

  private final ComposeCommands commands;
  private final ComposeNotes notes;

  ComposeLabels(Engine engine, ComposeCommands commands, ComposeNotes notes) {
    this.engine = engine;

    this.commands = commands;
    this.notes = notes;
  }

  void update(ObjectNode request, LocalImage image, ComposeReplica replica) {
    ObjectNode labels = request.withObjectProperty("Labels");
    if (labels.has(IMAGE)) {
      labels.put(IMAGE, identity(image, labels.path(IMAGE)).toString());
    }
    if (request.at("/HostConfig/VolumesFrom") instanceof ArrayNode sources) {
      request.withObjectProperty("HostConfig").set("VolumesFrom", withCurrentIds(sources, replica));
    }
    rehash(Json.text(labels.path(ComposeService.HASH)), replica)
        .ifPresent(hash -> labels.put(ComposeService.HASH, hash));
  }

  /**
   * The image id for Compose's label. On the containerd store, Compose 5.4 and later use the digest
   * of the platform's manifest.
   */
  private Digest identity(LocalImage image, JsonNode oldLabel) {
    return Json.text(oldLabel).equals(notes.oldImage().toString())
        ? image.id()
        : engine.images().platformManifest(image).orElse(image.id());
  }

  /**
   * The config hash covers the ids of the containers whose namespaces or volumes the replica
   * shares.
   */
  private Optional<String> rehash(String oldHash, ComposeReplica replica) {
    ObjectNode before = replica.references();
    ObjectNode after = Json.object();
    before
        .properties()
        .forEach(field -> after.set(field.getKey(), withCurrentIds(field.getValue(), replica)));
    if (after.equals(before)) {
      return Optional.empty();
    }
    try {
      ComposeModel model = commands.readFiles();
      return model.hash(before).filter(oldHash::equals).flatMap(unedited -> model.hash(after));
    } catch (AgentException unreadable) {
      LoggerFactory.getLogger(ComposeLabels.class)
          .warn("Compose cannot read {}, so its next `up` will recreate it", notes.service());
      return Optional.empty();
    }
  }

  /** Replaces the id of each replaced container in a string, or in a list of strings. */
  private JsonNode withCurrentIds(JsonNode value, ComposeReplica replica) {
    if (value.isArray()) {
      return Json.object()
          .arrayNode()
          .addAll(
              Json.elements(value).stream().map(each -> withCurrentIds(each, replica)).toList());
    }
    return TextNode.valueOf(
        CONTAINER_ID
            .matcher(value.asText())
            .replaceAll(
                id ->
                    Optional.ofNullable(replica.dependencies().get(id.group()))
                        .flatMap(engine.containers()::named)
                        .map(Inspection::id)
                        .orElse(id.group())));
  }
}
