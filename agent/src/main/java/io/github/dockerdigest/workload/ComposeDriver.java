package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.Gate;
import io.github.dockerdigest.plan.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Replaces the replicas of a Compose service, a batch at a time. Compose would count a renamed old
 * container as a replica, so the old containers are removed, and a rollback recreates them from the
 * old image.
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

  /** Does nothing if the replicas are replaced in several batches, so that they keep serving. */
  @Override
  public void stop(Workload workload, HealthCheck health) {
    ComposeNotes notes = new ComposeNotes(workload);
    ComposeCommands commands = new ComposeCommands(engine.containers(), compose, notes, health);
    List<Inspection> running =
        commands.repairAndList().stream()
            .filter(each -> notes.isOld(each) && each.running())
            .toList();
    if (batches(running, notes).size() == 1) {
      deployer(notes, commands, health, false).requireNoEdits(running);
      new ComposeHooks(commands, notes).stop();
      Threads.forEach(running, running.size(), engine.containers()::stop);
    }
  }

  @Override
  public void replace(Workload workload, HealthCheck health) {
    ComposeNotes notes = new ComposeNotes(workload);
    ComposeCommands commands = new ComposeCommands(engine.containers(), compose, notes, health);
    ComposeDeployer deployer = deployer(notes, commands, health, false);
    deployer.resume(any -> true);
    List<Inspection> replicas = commands.repairAndList();
    if (!replicas.isEmpty() && replicas.stream().allMatch(notes::isOld)) {
      deployer.requireNoEdits(replicas);
    }
    List<Inspection> outdated =
        replicas.stream().filter(each -> notes.isOld(each) || isDisconnected(each, notes)).toList();
    List<List<Inspection>> batches = batches(outdated, notes);
    if (batches.isEmpty() && isIncomplete(notes, replicas)) {
      deployer.replace(List.of());
    }
    if (!batches.isEmpty()
        && outdated.size() < replicas.size()
        && replicas.size() == notes.replicaCount()) {
      // An interrupted run has replaced the others, and may not have seen them become healthy.
      commands.awaitHealthy(
          each -> each.running() && outdated.stream().noneMatch(old -> old.id().equals(each.id())));
    }
    // Someone may pull over the tag while an earlier batch is starting.
    Optional<LocalImage> image =
        batches.size() > 1 ? images.find(workload.image().localName(), null) : Optional.empty();
    for (List<Inspection> batch : batches) {
      Runnable replace = () -> deployer.replace(batch);
      image.ifPresentOrElse(
          same -> images.withTagOn(same.id(), workload.image(), replace), replace);
      commands.awaitHealthy(
          each ->
              !notes.isOld(each) && batch.stream().anyMatch(old -> old.name().equals(each.name())));
      if (!batch.equals(batches.get(batches.size() - 1))) {
        Deadline.after(notes.updateDelay()).sleep(notes.updateDelay());
      }
    }
    commands.awaitHealthy(any -> true);
    if (workload.isJob()) {
      notes.service().replicas(engine.containers()).forEach(health::awaitJob);
    }
  }

  /**
   * A rolling update is pointless if a replica is failing, or has lost a namespace that it shares.
   * All replicas are then replaced in one batch.
   */
  private List<List<Inspection>> batches(List<Inspection> outdated, ComposeNotes notes) {
    boolean rolling = canRoll(notes) && outdated.stream().allMatch(each -> serves(each, notes));
    int size = rolling ? notes.parallelism() : Math.max(1, outdated.size());
    return IntStream.iterate(0, start -> start < outdated.size(), start -> start + size)
        .mapToObj(start -> outdated.subList(start, Math.min(start + size, outdated.size())))
        .toList();
  }

  /** Compose itself can only stop or recreate a whole service. */
  private static boolean canRoll(ComposeNotes notes) {
    return !notes.isDeployedByCompose()
        && notes.hooks().isEmpty()
        && notes.parallelism() > 0
        && notes.workload().gate().before() == Gate.Health.HEALTHY;
  }

  private boolean serves(Inspection replica, ComposeNotes notes) {
    return replica.running() && !isDisconnected(replica, notes);
  }

  /**
   * Replicas that serve traffic are rolled back in batches, as the failure may have been in another
   * workload. The replica that was replaced last comes first, as it may be the one that failed its
   * health check.
   */
  @Override
  public void restore(Workload workload, HealthCheck health) {
    ComposeNotes notes = new ComposeNotes(workload);
    ComposeCommands commands = new ComposeCommands(engine.containers(), compose, notes, health);
    ComposeDeployer deployer = deployer(notes, commands, health, true);
    List<Unhealthy> failures = new ArrayList<>();
    // A replica that fails on the old image must not leave the others on the new one.
    Consumer<Runnable> attempt =
        step -> {
          try {
            step.run();
          } catch (Unhealthy failure) {
            failures.add(failure);
            commands.repairAndList();
          }
        };

    attempt.accept(() -> deployer.resume(each -> !notes.isOld(each)));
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
    List<Inspection> down = new ArrayList<>();
    List<Inspection> serving = new ArrayList<>();
    outdated.forEach(each -> (canRoll(notes) && serves(each, notes) ? serving : down).add(0, each));
    if (!down.isEmpty() || isIncomplete(notes, replicas)) {
      attempt.accept(() -> withOldImage(notes, () -> deployer.replace(down)));
    }
    for (List<Inspection> batch : batches(serving, notes)) {
      if (failures.isEmpty()) {
        attempt.accept(
            () ->
                commands.awaitHealthy(
                    each ->
                        !notes.isOld(each)
                            && serving.stream().noneMatch(other -> other.id().equals(each.id()))));
      }
      attempt.accept(() -> withOldImage(notes, () -> deployer.replace(batch)));
    }
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
    commands.awaitHealthy(any -> true);
  }

  /** The service may have been running an older image than its tag pointed to. */
  private void withOldImage(ComposeNotes notes, Runnable replace) {
    Workload workload = notes.workload();
    if (images.find(notes.oldImage(), null).isPresent()) {
      images.withTagOn(
          notes.oldImage(),
          notes.savedReplicas().isEmpty() ? workload.image() : workload.oldName(),
          replace);
    } else {
      replace.run();
    }
  }

  /** A rollback restores the old containers' own settings, and so undoes an edit too. */
  private ComposeDeployer deployer(
      ComposeNotes notes, ComposeCommands commands, HealthCheck health, boolean restoring) {
    boolean byCompose = restoring ? notes.savedReplicas().isEmpty() : notes.isDeployedByCompose();
    Optional<ComposeEdit> edit = notes.edit().filter(any -> !restoring);
    return byCompose
        ? new UpDeployer(engine, commands, notes, edit)
        : new EngineDeployer(engine, images, commands, notes, health, edit);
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
    return replicas.size() < notes.replicaCount()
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
