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

/**
 * Creates each replica from its old container's settings. {@code compose up} would also apply the
 * files as they are now, the caller's variables, home directory and proxies, and its own version's
 * defaults.
 */
final class EngineDeployer implements ComposeDeployer {
  private static final int STOPS_AT_ONCE = 8;

  private final Engine engine;
  private final Containers containers;
  private final ContainerFactory replacements;
  private final ComposeLabels labels;
  private final ComposeHooks hooks;
  private final ComposeNotes notes;
  private final HealthCheck gate;

  EngineDeployer(
      Engine engine,
      HostImages images,
      ComposeProgram compose,
      ComposeNotes notes,
      HealthCheck gate) {
    this.engine = engine;
    this.containers = engine.containers();
    this.replacements = new ContainerFactory(engine, images);
    this.labels = new ComposeLabels(engine, images, compose, notes);
    this.hooks = new ComposeHooks(containers, compose, notes, gate);
    this.notes = notes;
    this.gate = gate;
  }

  @Override
  public void requireNoEdits(List<Inspection> replicas) {
    hooks.requireUnchanged();
  }

  /** The order and the interim names are Compose's, so one repair serves both. */
  @Override
  public void replace(List<Inspection> outdated) {
    if (outdated.stream().anyMatch(Inspection::running)) {
      hooks.stop();
    }
    List<Inspection> replaced = new ArrayList<>();
    Map<String, Inspection> successors = new LinkedHashMap<>();
    for (ComposeReplica replica : notes.copies()) {
      for (Inspection old : outdated.stream().filter(replica::isFor).toList()) {
        replaced.add(old);
        successors.put(
            replica.name(), make(ComposeCommands.interimName(old, replica.name()), replica));
      }
    }
    Threads.map(replaced, STOPS_AT_ONCE, this::stopAndRemove);
    successors.forEach((name, successor) -> containers.rename(successor, name));
    List<Inspection> stopped =
        notes.copies().stream()
            .map(replica -> complete(replica, successors.containsKey(replica.name())))
            .filter(each -> !each.running())
            .toList();
    if (notes.move().running() && !stopped.isEmpty() && !hooks.start()) {
      stopped.forEach(this::start);
    }
  }

  private Inspection make(String name, ComposeReplica replica) {
    ContainerTemplate template = replica.template();
    if (containers.named(name).isEmpty()) {
      labels.update(template.request(), replica);
    }
    return replacements.make(name, template);
  }

  private Inspection stopAndRemove(Inspection container) {
    containers.stop(container);
    if (notes.isOld(container)) {
      containers.remove(container);
      Mount.hidden(container.json().path("Mounts"))
          .forEach(volume -> engine.volumes().remove(volume.source()));
    } else {
      containers.removeWithOwnVolumes(container);
    }
    return container;
  }

  /** A prune may have removed it, or a kill may have left it without its files. */
  private Inspection complete(ComposeReplica replica, boolean justMade) {
    Inspection container =
        containers
            .named(replica.name())
            .filter(found -> justMade || found.running())
            .orElseGet(() -> make(replica.name(), replica));
    if (!notes.service().includes(container.container())) {
      throw new Superseded("created another " + container);
    }
    if (container.state().equals("created") && !notes.isOld(container)) {
      replica.files().forEach((path, archive) -> engine.files().write(container, path, archive));
    }
    return container;
  }

  /** If the engine refuses to start an image that has run here, the host is to blame. */
  private void start(Inspection container) {
    try {
      containers.start(container);
    } catch (EngineRefusal refusal) {
      if (notes.hasLostNeighbour(container, replacements)) {
        throw new Removed("a network of " + container);
      }
      throw refusal.isForRemovedObject() || notes.hasRun(container.container().imageId())
          ? refusal
          : gate.failure(container, "could not start: " + refusal.reason());
    }
  }
}
