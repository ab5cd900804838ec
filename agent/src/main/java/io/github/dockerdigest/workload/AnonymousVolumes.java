package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Passes the anonymous volumes of a container that neither Compose nor systemd manages to its
 * replacement as anonymous ones, so that {@code --rm} and {@code docker rm -v} still delete them.
 * The engine keeps a volume that is mounted by name, and only {@code --volumes-from} mounts an
 * existing volume without its name.
 */
final class AnonymousVolumes {
  private final Engine engine;
  private final Containers containers;
  private final ContainerNotes notes;

  AnonymousVolumes(Engine engine, ContainerNotes notes) {
    this.engine = engine;
    this.containers = engine.containers();
    this.notes = notes;
  }

  /**
   * Adds {@code --volumes-from} the old container to the template. The template is unchanged unless
   * a running {@linkplain PauseContainers pause container} mounts each volume, as the engine could
   * otherwise delete one with a failed replacement. {@link VolumeMounts} then mounts them by name.
   */
  ContainerTemplate inheritedBy(ContainerTemplate template) {
    List<Mount> mounts = Mount.of(template.mounts());
    List<String> anonymous =
        mounts.stream()
            .filter(
                mount -> mount.isAnonymous() && !VolumeMounts.isNamed(template.request(), mount))
            .map(Mount::source)
            .toList();
    if (anonymous.isEmpty()
        || !Json.elements(template.mounts()).stream().allMatch(AnonymousVolumes::canBeInherited)
        || !heldByPauseContainer().containsAll(anonymous)) {
      return template;
    }
    return source().map(source -> template.withVolumesFrom(source.id())).orElse(template);
  }

  /** Removes a stopped replacement, and the volumes that the engine created for it. */
  void discard(Inspection replacement) {
    Optional<ContainerTemplate> template = notes.template();
    if (template.isEmpty() || Dependants.volumesFrom(replacement).isEmpty()) {
      containers.removeWithOwnVolumes(replacement);
      return;
    }
    List<String> old = Mount.of(template.get().mounts()).stream().map(Mount::source).toList();
    containers.remove(replacement);
    Mount.of(replacement).stream()
        .filter(mount -> mount.isAnonymous() && !old.contains(mount.source()))
        .forEach(mount -> engine.volumes().removeIfUnused(mount.source()));
  }

  /**
   * The container to take the volumes from. A {@code --rm} container is gone once it stops, so this
   * also creates a placeholder that never runs, and keeps the mounts for a rollback.
   */
  private Optional<Inspection> source() {
    Optional<Inspection> old = containers.find(notes.oldId());
    if (old.filter(Inspection::autoRemove).isPresent()
        && containers.named(notes.oldName()).isEmpty()) {
      ObjectNode request = Json.object().put("Image", old.get().container().imageId().toString());
      request.putArray("Entrypoint").add("true");
      request
          .putObject("HostConfig")
          .put("NetworkMode", "none")
          .putArray("VolumesFrom")
          .add(notes.oldId());
      containers.create(notes.oldName(), request, null);
      containers.named(notes.oldName()).ifPresent(engine.files()::registerVolumes);
    }
    return old.or(() -> containers.named(notes.oldName()));
  }

  /**
   * The engine refuses {@code --volumes-from} a container with {@code --mount type=tmpfs}. A volume
   * at a relative path could be hidden by a new, empty volume.
   */
  private static boolean canBeInherited(JsonNode mount) {
    return Set.of("volume", "bind").contains(Json.text(mount.path("Type")))
        && Json.text(mount.path("Destination")).startsWith("/");
  }

  private List<String> heldByPauseContainer() {
    return containers
        .named(TempNames.pause(notes.workload().name(), notes.oldId()))
        .filter(Inspection::running)
        .stream()
        .flatMap(pause -> Mount.of(pause).stream())
        .map(Mount::source)
        .toList();
  }
}
