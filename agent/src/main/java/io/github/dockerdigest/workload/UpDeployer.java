package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import java.util.List;
import java.util.Optional;

/**
 * Recreates a service with {@code compose up}: to deploy a {@link ComposeEdit}, or if the engine
 * does not show all of its settings. In the second case {@link ComposeDrift} has checked that only
 * the image changes.
 */
final class UpDeployer implements ComposeDeployer {
  private final Engine engine;

  private final ComposeNotes notes;
  private final ComposeService service;
  private final ComposeCommands commands;
  private final Optional<ComposeEdit> edit;

  /** {@code edit} is the one whose new dependencies to start; empty in a rollback. */
  UpDeployer(
      Engine engine, ComposeCommands commands, ComposeNotes notes, Optional<ComposeEdit> edit) {
    this.edit = edit;
    this.engine = engine;
    this.notes = notes;
    this.service = notes.service();
    this.commands = commands;
  }

  /**
   * Compose keeps an image's anonymous volume only if the engine reports that the new image also
   * declares it.
   */
  static void requireSameVolumes(Engine engine, ComposeNotes notes) {
    for (String path : notes.imageVolumes()) {
      if (!declares(engine, notes.workload().image().localName(), path)
          || !declares(engine, notes.oldImage(), path)) {
        throw Refusals.of(
            notes.service(),
            "Compose would drop its anonymous volume at %s, as it cannot find it in both the old and the new image"
                .formatted(Text.printable(path)),
            "list that path under the service's `volumes`, and run `docker compose up --detach`");
      }
    }
  }

  @Override
  public void requireNoEdits(List<Inspection> replicas) {
    if (notes.edit().isEmpty()) {
      new ComposeDrift(engine, commands.readFiles(), replicas).requireSameDefinition();
    }
  }

  @Override
  public void replace(List<Inspection> outdated) {
    List<String> volumes = notes.anonymousVolumes();
    if (!volumes.isEmpty() && service.replicas(engine.containers()).size() < notes.replicaCount()) {
      throw new Superseded(
          "removed a container of %s, which Compose would create again without its volumes (%s)"
              .formatted(service, String.join(", ", volumes)));
    }
    edit.ifPresent(commands::startNewDependencies);
    commands.up(!outdated.isEmpty());
    outdated.stream()
        .filter(each -> !notes.isOld(each))
        .flatMap(ComposeNotes::anonymousVolumes)
        .filter(volume -> notes.hasVolumeList() && !volumes.contains(volume))
        .forEach(engine.volumes()::removeIfUnused);
  }

  private static boolean declares(Engine engine, Object image, String path) {
    return engine
        .images()
        .find(image)
        .filter(found -> found.defaults().path("Volumes").has(path))
        .isPresent();
  }
}
