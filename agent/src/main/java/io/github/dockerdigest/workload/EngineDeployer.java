package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineRefusal;
import io.github.dockerdigest.engine.Inspection;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Recreates the replicas of a Compose service through the Engine API, from the settings of their
 * old containers. {@code compose up} would also apply the files as they are now, the caller's
 * variables, home directory and proxies, and its own version's defaults.
 */
final class EngineDeployer implements ComposeDeployer {
  private static final int STOPS_AT_ONCE = 8;

  private final Engine engine;
  private final Containers containers;
  private final ContainerFactory factory;
  private final ComposeLabels labels;
  private final ComposeHooks hooks;
  private final ComposeNotes notes;
  private final HealthCheck health;
  private final ComposeCommands commands;
  private final Optional<ComposeEdit> edit;

  EngineDeployer(
      Engine engine,
      HostImages images,
      ComposeCommands commands,
      ComposeNotes notes,
      HealthCheck health,
      Optional<ComposeEdit> edit) {
    this.engine = engine;
    this.commands = commands;
    this.edit = edit;
    this.containers = engine.containers();
    this.factory = new ContainerFactory(engine, images);
    this.labels = new ComposeLabels(engine, commands, notes);
    this.hooks = new ComposeHooks(commands, notes);
    this.notes = notes;
    this.health = health;
  }

  @Override
  public void requireNoEdits(List<Inspection> replicas) {
    hooks.requireUnchanged();
  }

  @Override
  public void resume(Predicate<Inspection> replaced) {
    if (!notes.workload().startsFirst()) {
      return;
    }
    for (ComposeReplica replica : notes.savedReplicas()) {
      containers.named(replica.name()).filter(replaced).ifPresent(old -> resume(replica, old));
    }
  }

  private void resume(ComposeReplica replica, Inspection old) {
    containers
        .named(ComposeCommands.temporaryName(old, replica.name()))
        .filter(Inspection::running)
        .ifPresent(
            replacement -> {
              takeOver(replacement, replica);
              // The engine continues a removal even if its client was killed.
              // ComposeCommands.repairAndList waits for that.
              containers
                  .find(old.id())
                  .filter(now -> !now.state().equals("removing"))
                  .ifPresent(this::stopAndRemove);
            });
  }

  /**
   * Uses Compose's order and temporary names, so that {@link ComposeCommands#repairAndList} works
   * after an interruption of either this class or Compose.
   */
  @Override
  public void replace(List<Inspection> outdated) {
    if (outdated.stream().anyMatch(Inspection::running)) {
      hooks.stop();
    }
    List<Inspection> replaced = new ArrayList<>();
    Map<String, Inspection> replacements = new LinkedHashMap<>();
    for (ComposeReplica replica : notes.savedReplicas()) {
      for (Inspection old : outdated.stream().filter(replica::isFor).toList()) {
        replaced.add(old);
        String name = ComposeCommands.temporaryName(old, replica.name());
        replacements.put(
            replica.name(),
            notes.workload().startsFirst() && old.state().equals("running")
                ? startBeside(name, replica)
                : create(name, replica, replica.template()));
      }
    }
    Threads.map(replaced, STOPS_AT_ONCE, this::stopAndRemove);
    replacements.forEach((name, replacement) -> containers.rename(replacement, name));
    List<Inspection> stopped =
        notes.savedReplicas().stream()
            .map(replica -> complete(replica, replacements.containsKey(replica.name())))
            .filter(each -> !each.running())
            .toList();
    if (notes.workload().running() && !stopped.isEmpty() && !hooks.start()) {
      stopped.forEach(this::start);
    }
  }

  private Inspection startBeside(String name, ComposeReplica replica) {
    Inspection replacement = create(name, replica, replica.template().withoutAliases());
    writeFiles(replacement, replica);
    start(replacement);
    takeOver(replacement, replica);
    return replacement;
  }

  private void takeOver(Inspection replacement, ComposeReplica replica) {
    new StartFirst(containers, replica.template()).takeOver(replacement, health);
    commands.markHealthy(replacement);
  }

  private Inspection create(String name, ComposeReplica replica, ContainerTemplate template) {
    edit.ifPresent(each -> each.applyTo(template.request()));
    return factory.create(
        name, template, (request, image) -> labels.update(request, image, replica));
  }

  private void writeFiles(Inspection container, ComposeReplica replica) {
    replica.files().forEach((path, archive) -> engine.files().write(container, path, archive));
  }

  private Inspection stopAndRemove(Inspection container) {
    containers.stop(container);
    if (notes.isOld(container)) {
      factory.removeOld(container);
    } else {
      containers.removeWithOwnVolumes(container);
    }
    return container;
  }

  /** Recreates a replica that a prune has removed, and writes its configs and secrets. */
  private Inspection complete(ComposeReplica replica, boolean justCreated) {
    Inspection container =
        containers
            .named(replica.name())
            .filter(found -> justCreated || found.running())
            .orElseGet(() -> create(replica.name(), replica, replica.template()));
    if (!notes.service().includes(container.container())) {
      throw new Superseded("created another " + container);
    }
    if (container.state().equals("created") && !notes.isOld(container)) {
      writeFiles(container, replica);
    }
    return container;
  }

  /**
   * If the engine cannot start an image that has run on this host before, the failure is attributed
   * to the host.
   */
  private void start(Inspection container) {
    try {
      containers.start(container);
    } catch (EngineRefusal refusal) {
      if (notes.hasLostDependency(container, factory)) {
        throw new Removed("a network of " + container);
      }
      throw refusal.isForRemovedObject() || notes.hasRun(container.container().imageId())
          ? refusal
          : health.failure(container, "could not start: " + refusal.reason());
    }
  }
}
