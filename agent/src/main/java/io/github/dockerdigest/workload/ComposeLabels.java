package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.inventory.LocalImage;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/**
 * Updates the ids that Compose has recorded in a replica, so that the next {@code compose up}
 * recreates it if, and only if, it would have recreated the old one for an edit.
 */
final class ComposeLabels {
  private static final String IMAGE = "com.docker.compose.image";
  private static final Pattern CONTAINER_ID = Pattern.compile("[0-9a-f]{64}");

  private final Engine engine;
  private final HostImages images;
  private final ComposeProgram compose;
  private final ComposeNotes notes;

  ComposeLabels(Engine engine, HostImages images, ComposeProgram compose, ComposeNotes notes) {
    this.engine = engine;
    this.images = images;
    this.compose = compose.with(notes.shell());
    this.notes = notes;
  }

  void update(ObjectNode request, ComposeReplica replica) {
    ObjectNode labels = request.withObjectProperty("Labels");
    images
        .find(notes.move().image().localName(), null)
        .filter(any -> labels.has(IMAGE))
        .ifPresent(image -> labels.put(IMAGE, identity(image, labels.path(IMAGE)).toString()));
    followTies(request.at("/HostConfig/VolumesFrom"), replica);
    rehash(Json.text(labels.path(ComposeService.HASH)), replica)
        .ifPresent(hash -> labels.put(ComposeService.HASH, hash));
  }

  /** On the containerd store, Compose 5.4 and later record the platform's manifest. */
  private Digest identity(LocalImage image, JsonNode oldLabel) {
    return Json.text(oldLabel).equals(notes.oldImage().toString())
        ? image.id()
        : engine.images().platformManifest(image).orElse(image.id());
  }

  /** The hash covers the ids of the containers that a replica is tied to. */
  private Optional<String> rehash(String oldHash, ComposeReplica replica) {
    ObjectNode before = replica.references();
    ObjectNode after = replica.references();
    followTies(after, replica);
    if (after.equals(before)) {
      return Optional.empty();
    }
    try {
      ComposeModel model = ComposeModel.read(compose, notes.service());
      return model.hash(before).filter(oldHash::equals).flatMap(unedited -> model.hash(after));
    } catch (AgentException unreadable) {
      LoggerFactory.getLogger(ComposeLabels.class)
          .warn("Compose cannot read {}, so its next `up` will recreate it", notes.service());
      return Optional.empty();
    }
  }

  /** Puts the id of each replaced container's successor into the strings of {@code node}. */
  private void followTies(JsonNode node, ComposeReplica replica) {
    if (node instanceof ArrayNode array) {
      List<String> entries = Json.strings(array);
      array.removeAll();
      entries.forEach(entry -> array.add(followTies(entry, replica)));
    } else if (node instanceof ObjectNode object) {
      for (var field : List.copyOf(object.properties())) {
        if (field.getValue().isTextual()) {
          object.put(field.getKey(), followTies(field.getValue().asText(), replica));
        } else {
          followTies(field.getValue(), replica);
        }
      }
    }
  }

  private String followTies(String text, ComposeReplica replica) {
    return CONTAINER_ID
        .matcher(text)
        .replaceAll(
            id ->
                Optional.ofNullable(replica.ties().get(id.group()))
                    .flatMap(engine.containers()::named)
                    .map(Inspection::id)
                    .orElse(id.group()));
  }
}
