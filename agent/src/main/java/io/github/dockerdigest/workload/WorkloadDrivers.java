package io.github.dockerdigest.workload;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineInfo;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.state.Update;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Finds who owns each workload. Planning changes nothing, and refuses what cannot be done safely.
 */
public final class WorkloadDrivers {
  private final Engine engine;
  private final HostImages images;
  private final Tools tools;
  private final ComposeProgram compose;

  /**
   * What owners need besides the engine.
   *
   * @param unitPrefix what comes before a container's name in the name of its systemd unit
   * @param logins the credentials for a repository, for swarm nodes to pull with
   */
  public record Tools(
      Environment environment,
      String unitPrefix,
      Function<Repository, Optional<Credentials>> logins) {}

  public WorkloadDrivers(Engine engine, HostImages images, Tools tools) {
    this.engine = engine;
    this.images = images;
    this.tools = tools;
    this.compose = new ComposeProgram(tools.environment());
  }

  /** The moves that bring {@code containers} onto whatever their tags will have. */
  public List<Workload> plan(List<Inspection> containers) {
    SystemdPlanner units = new SystemdPlanner(engine, systemd(), images, tools.unitPrefix());
    ComposePlanner projects = new ComposePlanner(engine, images, compose);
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
      Dependants dependants = new Dependants(engine.containers().inspectAll());
      containers.forEach(container -> units.requireJoinersToFollow(container, dependants));
    }
    List<Workload> moves = new ArrayList<>(units.inOrder(supervised));
    moves.addAll(projects.plan(composed));
    moves.addAll(
        new PlainPlanner(engine, images, other -> !projects.owns(other) && !units.owns(other))
            .plan(plain));
    return moves;
  }

  /** Splits {@code containers} into groups that can be planned, or refused, each by itself. */
  public List<List<Inspection>> independentGroups(List<Inspection> containers) {
    return new Dependants(engine.containers().inspectAll()).groups(containers);
  }

  /** The move that puts {@code service} on {@code target}. */
  public Workload plan(Service service, Reference target) {
    return SwarmMove.of(engine, service, target);
  }

  WorkloadDriver of(Workload move) {
    return switch (move.kind()) {
      case CONTAINER -> new ContainerDriver(engine, images);
      case SYSTEMD -> new SystemdDriver(engine, images, systemd());
      case COMPOSE -> new ComposeDriver(engine, images, compose);
      case SWARM -> new SwarmDriver(engine, tools.logins());
    };
  }

  /** The containers that a workload has now. A swarm's tasks are for its owner alone to watch. */
  List<Inspection> containersOf(Workload move) {
    return switch (move.kind()) {
      case CONTAINER, SYSTEMD -> engine.containers().named(move.name()).stream().toList();
      case COMPOSE -> new ComposeMove(move).service().replicas(engine.containers());
      case SWARM -> List.of();
    };
  }

  Postconditions postconditions(Update update) {
    return new Postconditions(update, images, this::containersOf);
  }

  private Systemd systemd() {
    return new Systemd(
        tools.environment(),
        engine.info().store() == EngineInfo.Store.PODMAN && !Environment.isRoot());
  }
}
