package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.workload.Reversal;
import io.github.dockerdigest.workload.WorkloadDrivers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The moves of one update. A workload that is refused holds back only those that are tied to it.
 */
final class MovePlan {
  private final Host host;
  private final Goal goal;
  private final WorkloadDrivers owners;
  private final List<Workload> moves = new ArrayList<>();
  private final List<AgentException> refusals = new ArrayList<>();
  private final Set<String> omitted = new HashSet<>();

  MovePlan(Host host, Goal goal) {
    this.host = host;
    this.goal = goal;
    this.owners = host.owners(goal);
  }

  /** A container that an earlier failure has left down is also started again. */
  void add(List<Container> containers) {
    List<Inspection> inspected = new ArrayList<>();
    for (Container container : containers) {
      host.engine()
          .containers()
          .find(container.id())
          // A job may have ended during the pull.
          .filter(
              now ->
                  container.stopped()
                      || !now.container().stopped()
                      || goal.selection().names(container))
          .ifPresentOrElse(inspected::add, () -> omitted.add(container.id()));
    }
    List<String> down = host.state().images().get(goal.image()).deployed().leftDown();
    planAllowed(inspected)
        .forEach(move -> moves.add(down.contains(move.name()) ? move.started() : move));
  }

  /** False if the service is refused. */
  boolean add(Service service, Reference target) {
    return attempt(() -> moves.add(owners.plan(service, target)), List.of(service.id()));
  }

  List<Workload> moves() {
    return List.copyOf(moves);
  }

  /** Whether the container or service with that id is refused, or has stopped or gone. */
  boolean omits(String id) {
    return omitted.contains(id);
  }

  /** Fails if every workload is refused, so that nothing is pulled or tagged for them. */
  void requireProgress() {
    if (moves.isEmpty()) {
      requireNoRefusal(List.of());
    }
  }

  /** Gives {@code changes}, or fails with them if a workload was left out. */
  List<String> requireNoRefusal(List<String> changes) {
    if (refusals.isEmpty()) {
      return changes;
    }
    String message =
        refusals.stream().map(AgentException::getMessage).collect(Collectors.joining("; "));
    throw new PartialFailure(
        refusals.get(0).kind(),
        message + (changes.isEmpty() ? "" : "; the other workloads are not held back"),
        changes);
  }

  /** Planning all at once is far cheaper, so the groups are only tried after a refusal. */
  private List<Workload> planAllowed(List<Inspection> containers) {
    try {
      return plan(containers);
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException refusal) {
      List<Inspection> allowed = new ArrayList<>();
      for (List<Inspection> group : owners.independentGroups(containers)) {
        if (attempt(() -> plan(group), group.stream().map(Inspection::id).toList())) {
          allowed.addAll(group);
        }
      }
      return plan(allowed);
    }
  }

  private List<Workload> plan(List<Inspection> containers) {
    List<Workload> planned = owners.plan(containers);
    if (!goal.policy().safeguards().rollback()) {
      Reversal.requireNoNeedOfRollback(planned);
    }
    return planned;
  }

  private boolean attempt(Runnable planning, List<String> ids) {
    try {
      planning.run();
      return true;
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException refusal) {
      refusals.add(refusal);
      omitted.addAll(ids);
      return false;
    }
  }
}
