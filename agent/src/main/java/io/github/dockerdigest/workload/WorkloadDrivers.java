package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineInfo;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.resolve.Logins;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Finds the driver for each workload. Planning changes nothing, and refuses unsafe updates. One
 * instance serves all threads of a run, and caches the Compose projects and the dependencies
 * between containers.
 */
public final class WorkloadDrivers {
  private final Engine engine;
  private final HostImages images;
  private final Environment environment;
  private final Logins logins;
  private final ComposeProgram compose;
  private final Dependants dependants;

  public WorkloadDrivers(Engine engine, HostImages images, Environment environment, Logins logins) {
    this.engine = engine;
    this.images = images;
    this.environment = environment;
    this.logins = logins;
    this.compose = new ComposeProgram(environment);
    this.dependants = new Dependants(engine.containers());
  }

  /** The workloads to restart for {@code containers}, including dependants, in restart order. */
  public List<Workload> plan(List<Inspection> containers, UpdatePolicy policy) {
    if (containers.isEmpty()) {
      return List.of();
    }
    dependants.refresh();
    SystemdPlanner units = systemdPlanner(policy);
    ComposePlanner projects = new ComposePlanner(engine, images, compose, dependants);
    List<Workload> supervised = new ArrayList<>();
    List<Inspection> composed = new ArrayList<>();
    List<Inspection> plain = new ArrayList<>();
    for (Inspection container : containers) {
      if (projects.owns(container)) {
        composed.add(container);
      } else {
        units.plan(container).ifPresentOrElse(supervised::add, () -> plain.add(container));
      }
    }
    if (!supervised.isEmpty()) {

      containers.forEach(container -> units.requireDependantsRestart(container, dependants));
    }
    List<Workload> workloads = new ArrayList<>(units.inOrder(supervised));
    workloads.addAll(projects.plan(composed));
    workloads.addAll(
        new ContainerPlanner(
                engine, images, dependants, other -> !projects.owns(other) && !units.owns(other))
            .plan(plain));
    if (!policy.get(PolicyKey.ROLLBACK)) {
      Preconditions.requireSafeWithoutRollback(workloads);
    }
    return workloads;
  }

  /** Splits {@code containers} into groups that can be planned or refused independently. */
  public List<List<Inspection>> independentGroups(List<Inspection> containers) {
    dependants.refresh();
    return dependants.groups(containers);
  }

  /**
   * Lock names. Two containers whose updates must not overlap share at least one. They stay the
   * same if a container is replaced, and can contain spaces and slashes.
   */
  public Set<String> related(Container container, UpdatePolicy policy) {
    Set<String> keys = new TreeSet<>(dependants.lockKeys(container));
    keys.add(container.name());
    if (ComposeService.of(container).isEmpty()) {
      keys.addAll(systemdPlanner(policy).lockKeys(container));
    } else if (engine.info().store() == EngineInfo.Store.PODMAN) {
      keys.add("Compose project " + container.composeProject());
    }
    return keys;
  }

  /** The workload that updates {@code service} to {@code target}. */
  public Workload plan(Service service, Reference target) {
    return SwarmNotes.of(engine, service, target);
  }

  WorkloadDriver of(Workload workload) {
    return switch (workload.kind()) {
      case CONTAINER -> new ContainerDriver(engine, images);
      case SYSTEMD -> new SystemdDriver(engine, images, systemd());
      case COMPOSE -> new ComposeDriver(engine, images, compose);
      case SWARM -> new SwarmDriver(engine, logins::forEngine);
    };
  }

  /**
   * The workload's current containers. Empty for a swarm service, whose driver watches its tasks.
   */
  List<Inspection> containersOf(Workload workload) {
    return switch (workload.kind()) {
      case CONTAINER, SYSTEMD -> engine.containers().named(workload.name()).stream().toList();
      case COMPOSE -> new ComposeNotes(workload).service().replicas(engine.containers());
      case SWARM -> List.of();
    };
  }

  public WorkloadSteps stepsOf(Update update) {
    return new WorkloadSteps(this, engine, images, update);
  }

  private SystemdPlanner systemdPlanner(UpdatePolicy policy) {
    return new SystemdPlanner(engine, systemd(), images, policy.get(PolicyKey.UNIT_PREFIX));
  }

  private Systemd systemd() {
    return new Systemd(
        environment, engine.info().store() == EngineInfo.Store.PODMAN && !Environment.isRoot());
  }
}
