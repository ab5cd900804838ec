package io.github.dockerdigest.workload;

import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.plan.Workload;
import java.util.List;

/**
 * Replaces all replicas of a Compose service at once. Compose would count a renamed old container
 * as a replica, so the old containers are removed, and a rollback recreates them from the old
 * image.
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
  public void prepare(Workload workload) {
    ComposeNotes notes = new ComposeNotes(workload);
    if (notes.savedReplicas().isEmpty()) {
      UpDeployer.requireSameVolumes(engine, notes);
    }
  }

  @Override
  public void replace(Workload workload, HealthCheck health) {
    ComposeNotes notes = new ComposeNotes(workload);
    ComposeCommands commands = new ComposeCommands(engine.containers(), compose, notes, health);
    ComposeDeployer deployer = deployer(notes, commands, health);
    List<Inspection> replicas = commands.repairAndList();
    if (!replicas.isEmpty() && replicas.stream().allMatch(notes::isOld)) {
      deployer.requireNoEdits(replicas);
    }
    List<Inspection> outdated =
        replicas.stream().filter(each -> notes.isOld(each) || isDisconnected(each, notes)).toList();
    if (!outdated.isEmpty() || isIncomplete(notes, replicas)) {
      deployer.replace(outdated);
    }
    commands.awaitHealthy();
  }

  @Override
  public void restore(Workload workload, HealthCheck health) {
    ComposeNotes notes = new ComposeNotes(workload);
    ComposeCommands commands = new ComposeCommands(engine.containers(), compose, notes, health);

    List<Inspection> replicas = commands.repairAndList();
    List<Inspection> outdated =
        replicas.stream()
            .filter(
                each ->
                    isDisconnected(each, notes)
                        || !(notes.isOld(each) || runsOldImage(each, notes)))
            .toList();
    if (outdated.isEmpty() && !isIncomplete(notes, replicas)) {
      return;
    }
    Runnable replace = () -> deployer(notes, commands, health).replace(outdated);
    if (images.find(notes.oldImage(), null).isPresent()) {
      // The service may have been running an older image than its tag pointed to.
      images.withTagOn(notes.oldImage(), workload.image(), replace);
    } else {
      replace.run();
    }
    commands.awaitHealthy();
  }

  private ComposeDeployer deployer(
      ComposeNotes notes, ComposeCommands commands, HealthCheck health) {
    return notes.savedReplicas().isEmpty()
        ? new UpDeployer(engine, commands, notes)
        : new EngineDeployer(engine, images, commands, notes, health);
  }

  /** If the old image is gone, the rollback has restored the tag from the registry. */
  private boolean runsOldImage(Inspection replica, ComposeNotes notes) {
    Object old =
        images.find(notes.oldImage(), null).isPresent()
            ? notes.oldImage()
            : notes.workload().image().localName();
    return images.haveSameContent(replica.container().imageId(), old);
  }

  /** A new container that has not been started may still lack its configs and secrets. */
  private static boolean isIncomplete(ComposeNotes notes, List<Inspection> replicas) {
    return replicas.size() < notes.replicas()
        || replicas.stream()
            .anyMatch(
                each -> !each.running() && (notes.workload().running() || !notes.isOld(each)));
  }

  /**
   * Whether a container or a network that the service depends on has been replaced or restarted.
   */
  private boolean isDisconnected(Inspection replica, ComposeNotes notes) {
    Containers containers = engine.containers();
    return Dependants.hasLostNamespace(replica, containers)
        || Dependants.volumesFrom(replica).stream()
            .anyMatch(source -> containers.find(source).isEmpty())
        || (!replica.running()
            && notes.hasLostDependency(replica, new ContainerFactory(engine, images)));
  }
}
