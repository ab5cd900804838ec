package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Workload;
import java.util.Optional;

/** The journal's notes on a plain container. */
record ContainerNotes(Workload move) {

  /** {@code supervised} says whether a script may run it again as soon as it stops. */
  static Workload of(Inspection old, ContainerTemplate template, boolean supervised) {
    ObjectNode notes =
        Json.object()
            .put("old", old.id())
            .put("old_image", old.container().imageId().toString())
            .put("attached", supervised);
    notes.set("restart_policy", old.json().at("/HostConfig/RestartPolicy"));
    Dependants.joinedBy(old).forEach(notes.putArray("joins")::add);
    template.writeTo(notes);
    Reference image = old.container().reference().orElseThrow();
    return new Workload(Workload.Kind.CONTAINER, old.name(), image, old.running(), notes);
  }

  String oldId() {
    return move.note("old");
  }

  String nextName() {
    return TempNames.next(move.name(), oldId());
  }

  String oldName() {
    return TempNames.old(move.name(), oldId());
  }

  /** A script may be waiting to run it again as soon as it stops. */
  boolean maybeSupervised() {
    return move.running() && move.notes().path("attached").asBoolean();
  }

  /** Whether it shares a namespace of the other's container. */
  boolean joins(ContainerNotes other) {
    return Json.strings(move.notes().path("joins")).stream()
        .anyMatch(joined -> Dependants.names(joined, other.move.name(), other.oldId()));
  }

  JsonNode restartPolicy() {
    return move.notes().path("restart_policy");
  }

  /** Release 0.1.0 stored one only for a {@code --rm} container. */
  Optional<ContainerTemplate> template() {
    return ContainerTemplate.readFrom(move.notes());
  }

  boolean autoRemove() {
    return template().filter(ContainerTemplate::autoRemove).isPresent();
  }

  boolean isOld(Inspection container) {
    return container.id().equals(oldId());
  }

  /** False for the old container, and for one that someone has since made from another image. */
  boolean isSuccessor(Inspection container) {
    return !isOld(container) && container.container().reference().equals(Optional.of(move.image()));
  }
}
