package io.github.dockerdigest.workload;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.plan.Workload;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Typed access to a Compose service's {@link Workload#notes}: the JSON that an update stores in its
 * journal, so that it can be finished or rolled back after a crash. The workload is named after its
 * first container.
 */
record ComposeNotes(Workload workload) {
  /** If {@code savedReplicas} is empty, {@code compose up} will recreate the service. */
  static Workload of(
      ComposeModel model, List<Inspection> replicas, List<ComposeReplica> savedReplicas) {
    Inspection first = replicas.get(0);
    ObjectNode notes = Json.object().put("old_image", first.container().imageId().toString());
    notes.put("stop_seconds", Math.max(0, first.json().at("/Config/StopTimeout").asInt(10)));
    notes.set("service", Json.tree(model.service()));
    model.shell().writeTo(notes);
    model.options().forEach(notes.putArray("options")::add);
    notes.put("has_run", first.startedAt().isAfter(Instant.EPOCH));
    notes.set("hooks", model.definition().hooks());
    if (model.definition().json().at("/deploy/update_config") instanceof ObjectNode updateConfig) {
      notes.set("update_config", updateConfig);
    }
    savedReplicas.stream().map(ComposeReplica::notes).forEach(notes.putArray("copies")::add);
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
    return bind("service", ComposeService.class);
  }

  Workload with(ComposeEdit edit) {
    return workload
        .withNotes(workload.notes().deepCopy().set("edit", Json.tree(edit)))
        .withDependencyImages(edit.toCreate().stream().map(NewDependency::image).toList());
  }

  Optional<ComposeEdit> edit() {
    return Optional.of("edit")
        .filter(workload.notes()::has)
        .map(key -> bind(key, ComposeEdit.class));
  }

  /** Whether {@code compose up} creates the new containers, and not {@link EngineDeployer}. */
  boolean isDeployedByCompose() {
    return savedReplicas().isEmpty() || edit().filter(ComposeEdit::needsCompose).isPresent();
  }

  /** Whether {@code update_config} has {@code order: start-first}. */
  boolean prefersStartFirst() {
    return Json.text(workload.notes().at("/update_config/order")).equals("start-first");
  }

  ComposeShell shell() {
    return ComposeShell.readFrom(workload.notes());
  }

  List<String> options() {
    return Json.strings(workload.notes().path("options"));
  }

  Digest oldImage() {
    return Digest.parse(workload.note("old_image"));
  }

  /** Whether {@code image} is the old image, and has been started on this host. */
  boolean hasRun(Digest image) {
    return image.equals(oldImage()) && workload.notes().path("has_run").asBoolean();
  }

  List<ComposeReplica> savedReplicas() {
    return Json.elements(workload.notes().path("copies")).stream()
        .map(ComposeReplica::new)
        .toList();
  }

  JsonNode hooks() {
    return workload.notes().path("hooks");
  }

  /** False for a journal from version 0.1.0, which lacks {@link #anonymousVolumes()}. */
  boolean hasVolumeList() {
    return workload.notes().has("volumes");
  }

  List<String> anonymousVolumes() {
    return Json.strings(workload.notes().path("volumes"));
  }

  static Stream<String> anonymousVolumes(Inspection container) {
    return Mount.of(container).stream().filter(Mount::isAnonymous).map(Mount::source);
  }

  /** How many replicas are replaced at once; zero for all. */
  int parallelism() {
    return workload.notes().at("/update_config/parallelism").asInt(1);
  }

  /** The pause between batches. Zero if it is a variable, or has a unit below a millisecond. */
  Duration updateDelay() {
    try {
      return Durations.parse(workload.notes().at("/update_config/delay").asText("0"));
    } catch (AgentException unknown) {
      return Duration.ZERO;
    }
  }

  Duration stopTimeout() {
    return Duration.ofSeconds(workload.notes().path("stop_seconds").asInt());
  }

  /** The paths of the anonymous volumes that only the image declares. */
  List<String> imageVolumes() {
    return Json.strings(workload.notes().path("image_volumes"));
  }

  int replicaCount() {
    return old().size();
  }

  /** Whether a network or a namespace that the service needs has been removed. */
  boolean hasLostDependency(Inspection container, ContainerFactory factory) {
    return savedReplicas().stream()
        .filter(replica -> replica.isFor(container))
        .anyMatch(replica -> factory.hasLostDependency(container, replica.template()));
  }

  boolean isOld(Inspection container) {
    return old().containsKey(container.id());
  }

  boolean hadName(String name) {
    return old().containsValue(name);
  }

  /** Identifies the Compose processes of this update. */
  String runId() {
    return old().keySet().iterator().next();
  }

  private <T> T bind(String key, Class<T> type) {
    try {
      return Json.bind(workload.notes().path(key), type);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Map<String, String> old() {
    return Json.stringMap(workload.notes().path("old"));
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
    return Mount.of(container).stream()
        .filter(Mount::isVolume)
        .filter(mount -> !declared.contains(mount.target()) && ofImage.contains(mount.target()))
        .map(Mount::destination)
        .toList();
  }
}
