package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.Workload;
import java.util.List;
import java.util.Optional;

/**
 * Replaces all replicas of a Compose service at once. Compose would take a spare container for one
 * more replica, so the old ones are removed, and a rollback creates them again from the old image.
 */
final class ComposeDriver implements WorkloadDriver {
  private final Engine engine;
  private final HostImages images;
  private final ComposeProgram compose;

  ComposeDriver(Engine engine, HostImages images, ComposeProgram compose) {
    this.engine = engine;
    this.images = images;
    this.compose = compose;
  }

  @Override
  public void prepare(Workload move) {
    ComposeNotes notes = new ComposeNotes(move);
    if (notes.copies().isEmpty()) {
      UpDeployer.requireSameVolumes(engine, notes);
    }
  }

  @Override
  public void replace(Workload move, HealthCheck gate) {
    ComposeNotes notes = new ComposeNotes(move);
    ComposeCommands run = new ComposeCommands(engine.containers(), compose, notes, gate);
    ComposeDeployer deployer = deployer(notes, gate);
    List<Inspection> replicas = run.takeStock();
    if (!replicas.isEmpty() && replicas.stream().allMatch(notes::isOld)) {
      deployer.requireNoEdits(replicas);
    }
    List<Inspection> outdated =
        replicas.stream().filter(each -> notes.isOld(each) || isCutOff(each, notes)).toList();
    if (!outdated.isEmpty() || isIncomplete(notes, replicas)) {
      deployer.replace(outdated);
    }
    run.passGate();
  }

  @Override
  public void restore(Workload move, HealthCheck gate) {
    ComposeNotes notes = new ComposeNotes(move);
    ComposeCommands run = new ComposeCommands(engine.containers(), compose, notes, gate);
    ComposeDeployer deployer = deployer(notes, gate);
    List<Inspection> replicas = run.takeStock();
    Digest tagged =
        images.find(move.image().localName(), null).map(LocalImage::id).orElse(notes.oldImage());
    Digest wanted = isWayBack(tagged, notes) ? tagged : notes.oldImage();
    List<Inspection> outdated =
        replicas.stream()
            .filter(
                each ->
                    isCutOff(each, notes)
                        || !(notes.isOld(each) || each.container().imageId().equals(wanted)))
            .toList();
    if (outdated.isEmpty() && !isIncomplete(notes, replicas)) {
      return;
    }
    if (wanted.equals(tagged)) {
      deployer.replace(outdated);
    } else {
      // The service was behind its tag, and a container can only follow a tag that it is made from.
      engine.images().tag(wanted, move.image());
      try {
        deployer.replace(outdated);
      } finally {
        engine.images().tag(tagged, move.image());
      }
    }
    run.passGate();
  }

  private ComposeDeployer deployer(ComposeNotes notes, HealthCheck gate) {
    return notes.copies().isEmpty()
        ? new UpDeployer(engine, compose, notes, gate)
        : new EngineDeployer(engine, images, compose, notes, gate);
  }

  private boolean isWayBack(Digest tagged, ComposeNotes notes) {
    Optional<Content> old = images.find(notes.oldImage(), null).map(LocalImage::content);
    return old.isEmpty()
        || notes.move().image().digest() != null
        || images.find(tagged, null).filter(image -> image.content().sameAs(old.get())).isPresent();
  }

  /** A new container that has not been started may still lack its configs and secrets. */
  private static boolean isIncomplete(ComposeNotes notes, List<Inspection> replicas) {
    return replicas.size() < notes.replicas()
        || replicas.stream()
            .anyMatch(each -> !each.running() && (notes.move().running() || !notes.isOld(each)));
  }

  /** Whether a container or a network that it is tied to has been replaced or restarted. */
  private boolean isCutOff(Inspection replica, ComposeNotes notes) {
    Containers containers = engine.containers();
    return Dependants.joinedBy(replica).stream()
            .map(containers::find)
            .anyMatch(
                joined ->
                    joined.isEmpty()
                        || (replica.running()
                            && joined.get().startedAt().isAfter(replica.startedAt())))
        || Json.strings(replica.json().at("/HostConfig/VolumesFrom")).stream()
            .anyMatch(lender -> containers.find(lender.replaceFirst(":.*", "")).isEmpty())
        || (!replica.running()
            && notes.hasLostNeighbour(replica, new ContainerFactory(engine, images)));
  }
}
