package io.github.dockerdigest.workload;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.plan.Workload;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The journal's notes on a Compose service. The move has the name of its first container. */
record ComposeNotes(Workload move) {
  /** Without {@code copies}, Compose is to recreate the service. */
  static Workload of(ComposeModel model, List<Inspection> replicas, List<ComposeReplica> copies) {
    Inspection first = replicas.get(0);
    ObjectNode notes = Json.object().put("old_image", first.container().imageId().toString());
    notes.put("stop_seconds", Math.max(0, first.json().at("/Config/StopTimeout").asInt(10)));
    notes.set("service", Json.tree(model.service()));
    model.shell().writeTo(notes);
    model.options().forEach(notes.putArray("options")::add);
    notes.put("has_run", first.startedAt().isAfter(Instant.EPOCH));
    notes.set("hooks", model.definition().hooks());
    copies.stream().map(ComposeReplica::notes).forEach(notes.putArray("copies")::add);
    imageVolumes(first, model).forEach(notes.putArray("image_volumes")::add);
    replicas.stream()
        .flatMap(ComposeNotes::anonymousVolumes)
        .forEach(notes.putArray("volumes")::add);
    ObjectNode old = notes.putObject("old");
    replicas.forEach(replica -> old.put(replica.id(), replica.name()));
    return new Workload(
        Workload.Kind.COMPOSE,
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

  ComposeShell shell() {
    return ComposeShell.readFrom(move.notes());
  }

  List<String> options() {
    return Json.strings(move.notes().path("options"));
  }

  Digest oldImage() {
    return Digest.parse(move.note("old_image"));
  }

  /** Whether that image is the old one, and has been started on this host. */
  boolean hasRun(Digest image) {
    return image.equals(oldImage()) && move.notes().path("has_run").asBoolean();
  }

  List<ComposeReplica> copies() {
    return Json.elements(move.notes().path("copies")).stream().map(ComposeReplica::new).toList();
  }

  JsonNode hooks() {
    return move.notes().path("hooks");
  }

  /** Release 0.1.0 did not note them. */
  boolean knowsVolumes() {
    return move.notes().has("volumes");
  }

  List<String> anonymousVolumes() {
    return Json.strings(move.notes().path("volumes"));
  }

  static Stream<String> anonymousVolumes(Inspection container) {
    return Mount.of(container).stream().filter(Mount::isAnonymous).map(Mount::source);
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

  /** Whether a network or a namespace that it needs has been removed. */
  boolean hasLostNeighbour(Inspection container, ContainerFactory replacements) {
    return copies().stream()
        .filter(replica -> replica.isFor(container))
        .anyMatch(replica -> replacements.hasLostNeighbour(container, replica.template()));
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
        Json.elements(model.definition().json().path("volumes")).stream()
            .map(volume -> Mount.absolute(Json.text(volume.path("target"))))
            .toList();
    List<String> ofImage =
        container.json().at("/Config/Volumes").properties().stream()
            .map(volume -> Mount.absolute(volume.getKey()))
            .toList();
    return Mount.of(container.json().path("Mounts")).stream()
        .filter(Mount::isVolume)
        .filter(mount -> !declared.contains(mount.target()) && ofImage.contains(mount.target()))
        .map(Mount::destination)
        .toList();
  }
}
