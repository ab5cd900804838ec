package io.github.dockerdigest.workload;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.state.Move;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The journal's notes on a Compose service. The move has the name of its first container. */
record ComposeMove(Move move) {
  static Move of(ComposeService service, ComposeModel model, List<Inspection> replicas) {
    Inspection first = replicas.get(0);
    ObjectNode notes = Json.object().put("old_image", first.container().imageId().toString());
    notes.put("stop_seconds", Math.max(0, first.json().at("/Config/StopTimeout").asInt(10)));
    notes.set("service", Json.tree(service));
    model.options().forEach(notes.putArray("options")::add);
    imageVolumes(first, model).forEach(notes.putArray("image_volumes")::add);
    ObjectNode old = notes.putObject("old");
    replicas.forEach(replica -> old.put(replica.id(), replica.name()));
    return new Move(
        Move.Kind.COMPOSE,
        first.name(),
        first.container().reference().orElseThrow(),
        replicas.stream().anyMatch(Inspection::running),
        notes);
  }

  ComposeService service() {
    try {
      return Json.bind(move.notes().path("service"), ComposeService.class);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<String> options() {
    return Json.strings(move.notes().path("options"));
  }

  Digest oldImage() {
    return Digest.parse(move.note("old_image"));
  }

  Duration stopTime() {
    return Duration.ofSeconds(move.notes().path("stop_seconds").asInt());
  }

  /** The paths of the anonymous volumes that only the image declares. */
  List<String> imageVolumes() {
    return Json.strings(move.notes().path("image_volumes"));
  }

  int replicas() {
    return old().size();
  }

  boolean isOld(Inspection container) {
    return old().containsKey(container.id());
  }

  boolean hadName(String name) {
    return old().containsValue(name);
  }

  /** Tells the processes of this move from all others. */
  String mark() {
    return old().keySet().iterator().next();
  }

  private Map<String, String> old() {
    return Json.stringMap(move.notes().path("old"));
  }

  private static List<String> imageVolumes(Inspection container, ComposeModel model) {
    List<String> declared =
        Json.elements(model.definition().path("volumes")).stream()
            .map(volume -> Json.text(volume.path("target")))
            .toList();
    return Json.elements(container.json().path("Mounts")).stream()
        .filter(mount -> Json.text(mount.path("Type")).equals("volume"))
        .map(mount -> Json.text(mount.path("Destination")))
        .filter(
            path -> declared.stream().noneMatch(target -> Path.of(target).equals(Path.of(path))))
        .filter(
            path ->
                container.json().at("/Config/Volumes").properties().stream()
                    .anyMatch(volume -> Path.of(volume.getKey()).equals(Path.of(path))))
        .toList();
  }
}
