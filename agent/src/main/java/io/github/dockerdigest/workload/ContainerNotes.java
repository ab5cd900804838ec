package io.github.dockerdigest.workload;

import static io.github.dockerdigest.plan.Workload.NEXT;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.engine.Volumes;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Workload;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Typed access to the {@link Workload#notes} of a container that neither Compose nor systemd
 * manages: the JSON that an update stores in its journal, so that it can be finished or rolled back
 * after a crash.
 */
record ContainerNotes(Workload workload) {
  /** {@code supervised} is true if a script may run the container again as soon as it stops. */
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

  /**
   * For a {@code --rm} container that has exited on {@code image}. The engine has deleted its
   * anonymous volumes.
   */
  Workload afterRemoval(@Nullable Digest image, Volumes volumes) {
    ObjectNode notes = workload.notes().deepCopy().put("old_image", Objects.toString(image, ""));
    if (notes.path(NEXT) instanceof ObjectNode next) {
      notes.setAll(next);
    }
    notes.remove(List.of(NEXT, "previous_tag", "start_first"));
    notes
        .withArrayProperty("mounts")
        .removeIf(
            mount ->
                Mount.of(notes.arrayNode().add(mount)).stream()
                    .anyMatch(each -> each.isAnonymous() && !volumes.exists(each.source())));
    return new Workload(workload.kind(), workload.name(), workload.image(), true, notes);
  }

  String oldId() {
    return workload.note("old");
  }

  String nextName() {
    return TempNames.next(workload.name(), oldId());
  }

  String oldName() {
    return TempNames.old(workload.name(), oldId());
  }

  /** Whether a script may run the container again as soon as it stops. */
  boolean maybeSupervised() {
    return workload.running() && workload.notes().path("attached").asBoolean();
  }

  /** Whether this container joins a namespace of the other workload's container. */
  boolean joins(ContainerNotes other) {
    return Json.strings(workload.notes().path("joins")).stream()
        .anyMatch(joined -> Dependants.names(joined, other.workload.name(), other.oldId()));
  }

  JsonNode restartPolicy() {
    return workload.notes().path("restart_policy");
  }

  /** A journal from version 0.1.0 has a template only for a {@code --rm} container. */
  Optional<ContainerTemplate> template() {
    return ContainerTemplate.readFrom(workload.notes());
  }

  /** The settings of the replacement. */
  Optional<ContainerTemplate> nextTemplate() {
    return ContainerTemplate.readFrom(workload.notes().path(NEXT)).or(this::template);
  }

  /** The same workload, whose replacement is created from {@code next}, with another tag. */
  Workload movedTo(Reference tag, ContainerTemplate next) {
    ObjectNode notes = workload.notes().deepCopy();
    next.writeTo(notes.putObject(NEXT));
    return workload.withNotes(notes).movedTo(tag);
  }

  boolean autoRemove() {
    return template().filter(ContainerTemplate::autoRemove).isPresent();
  }

  boolean isOld(Inspection container) {
    return container.id().equals(oldId());
  }

  /** False for the old container, and for a container that someone created from another image. */
  boolean isReplacement(Inspection container) {
    return !isOld(container)
        && container.container().reference().equals(Optional.of(workload.image()));
  }
}
