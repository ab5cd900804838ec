package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineInfo;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.plan.DeployedWorkload;
import io.github.dockerdigest.plan.Gate;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.resolve.Logins;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The entry point of this package: plans which workloads an update restarts, and finds the {@link
 * WorkloadDriver} for each. Planning changes nothing, and throws for an unsafe update. One instance
 * serves all threads of a run, and caches the Compose projects and the dependencies between
 * containers.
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
  public List<Workload> plan(
      List<Inspection> containers, UpdatePolicy policy, Definitions definitions) {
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
        units
            .plan(container, definitions.tagOf(container))
            .ifPresentOrElse(supervised::add, () -> plain.add(container));
      }
    }
    if (!supervised.isEmpty()) {

      containers.forEach(container -> units.requireDependantsRestart(container, dependants));
    }
    supervised.addAll(units.dependantsOf(supervised));
    List<Workload> workloads = new ArrayList<>(units.inOrder(supervised));
    workloads.addAll(projects.plan(composed, definitions));
    workloads.addAll(
        new ContainerPlanner(
                engine, images, dependants, other -> !projects.owns(other) && !units.owns(other))
            .plan(plain, definitions));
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

  /**
   * The workload that restarts a Compose service's container after {@code triggers}, its
   * dependencies with {@code restart: true}.
   */
  public Workload planRestart(Container container, List<Container> triggers) {
    return RestartDriver.workload(container, triggers);
  }

  /**
   * Says where else the container's image is configured, such as in Compose files or a systemd
   * unit. Empty if only the container itself has it.
   */
  public Optional<String> definitionOf(Container container, UpdatePolicy policy) {
    if (!container.composeProject().isEmpty()) {
      return Optional.of(
          "the files of Compose project " + Text.printable(container.composeProject()));
    }
    return engine
        .containers()
        .find(container.id())
        .flatMap(
            found ->
                systemdPlanner(policy).owns(found)
                    ? Optional.of("the systemd unit of " + container.name())
                    : Optional.of("the command that runs " + container.name())
                        .filter(any -> ForegroundClients.mayWaitFor(found, engine)));
  }

  /** The containers of the units that the container's unit requires. */
  public List<Container> requiredByUnitOf(Container container, UpdatePolicy policy) {
    return systemdPlanner(policy).requiredByUnitOf(container);
  }

  /** Whether a dependency connects the container's unit to that of another container. */
  public boolean hasRelatedUnit(Container container, UpdatePolicy policy) {
    return systemdPlanner(policy).hasRelatedUnit(container);
  }

  /**
   * The workload that updates {@code service} to {@code target}. See {@link
   * SwarmNotes#timeToUnhealthy}.
   */
  public Workload plan(Service service, Reference target, Duration timeToUnhealthy) {
    return SwarmNotes.of(engine, service, target, timeToUnhealthy);
  }

  /** The workload that restarts a unit or a {@code --rm} container, whose container may be gone. */
  public Workload plan(DeployedWorkload deployed) {
    Workload workload = deployed.workload();
    return workload.kind() == Workload.Kind.SYSTEMD
        ? SystemdNotes.withContainer(workload, engine.containers().named(workload.name()))
        : new ContainerNotes(workload).afterRemoval(deployed.content(), engine.volumes());
  }

  /**
   * Like {@link #plan(DeployedWorkload)}, for a rollback, which may return a {@code --rm} container
   * to an older tag.
   */
  public Workload plan(DeployedWorkload deployed, @Nullable Reference olderTag) {
    Workload workload = plan(deployed);
    ContainerNotes notes = new ContainerNotes(workload);
    return olderTag == null || workload.kind() != Workload.Kind.CONTAINER
        ? workload
        : notes.movedTo(olderTag, notes.template().orElseThrow().withImage(olderTag));
  }

  /** The workloads, and then the other units that systemd restarts with them. */
  public List<Workload> withDependentUnits(List<Workload> workloads, UpdatePolicy policy) {
    List<Workload> units =
        workloads.stream().filter(each -> each.kind() == Workload.Kind.SYSTEMD).toList();
    return Stream.concat(workloads.stream(), systemdPlanner(policy).dependantsOf(units).stream())
        .toList();
  }

  /** Waits until it is healthy. {@code gate} is that of the unit's last update. */
  public void startUnit(Workload unit, Gate gate, UpdatePolicy policy) {
    of(unit).replace(unit, checkOfStart(gate, policy));
  }

  /** Starts a workload's stopped or removed containers, and waits until they are healthy. */
  public void startContainers(DeployedWorkload deployed, UpdatePolicy policy) {
    HealthCheck health = checkOfStart(deployed.workload().gate(), policy);
    List<Inspection> containers = containersOf(deployed.workload());
    try {
      if (containers.isEmpty()) {
        Workload workload = plan(deployed);
        of(workload).replace(workload, health);
      } else {
        containers.stream()
            .filter(container -> !container.running())
            .forEach(engine.containers()::start);
        Threads.forEach(containers, containers.size(), health::await);
      }
    } catch (Unhealthy unhealthy) {
      if (deployed.workload().hasAutoRemove()) {
        new ContainerSwap(engine, images, new ContainerNotes(deployed.workload())).awaitRemoval();
        new ContainerSwap(engine, images, new ContainerNotes(plan(deployed))).createIfMissing();
      }
      throw unhealthy;
    }
  }

  private HealthCheck checkOfStart(Gate last, UpdatePolicy policy) {
    return new HealthCheck(
        engine,
        policy,
        new Gate(
            last.before() == Gate.Health.HEALTHY ? last.probe() : null,
            Gate.Health.HEALTHY,
            Gate.Role.MUST_BE_HEALTHY),
        false);
  }

  public List<NewDependency> newDependenciesOf(Workload workload) {
    return new ComposeNotes(workload).edit().map(ComposeEdit::toCreate).orElse(List.of());
  }

  public UpdaterContainer updater() {
    return new UpdaterContainer(engine, images);
  }

  public ReplicaReader replicas() {
    return new ReplicaReader(engine, this);
  }

  WorkloadDriver of(Workload workload) {
    return switch (workload.kind()) {
      case CONTAINER ->
          workload.isRestartOnly()
              ? new RestartDriver(engine.containers())
              : new ContainerDriver(engine, images);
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

  /** Throws if a hook could not run. Otherwise stores in the workloads what the hooks need. */
  public Update withHooksPrepared(Update update) {
    return update.policy().hooks().all().isEmpty()
        ? update
        : update.withWorkloads(
            new HookPlanner(engine, images, this, hookTargets(), update.hooks()).workloads());
  }

  public HookRunner hooksOf(Update update) {
    return new HookRunner(engine, images, environment, hookTargets(), update.hooks());
  }

  private HookTargets hookTargets() {
    return new HookTargets(engine.containers(), this, environment);
  }

  ComposeProgram compose() {
    return compose;
  }

  SystemdPlanner systemdPlanner(UpdatePolicy policy) {
    return new SystemdPlanner(engine, systemd(), images, policy.get(PolicyKey.UNIT_PREFIX));
  }

  Systemd systemd() {
    return new Systemd(
        environment, engine.info().store() == EngineInfo.Store.PODMAN && !Environment.isRoot());
  }
}
