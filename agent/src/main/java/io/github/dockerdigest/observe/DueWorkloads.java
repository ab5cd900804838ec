package io.github.dockerdigest.observe;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.plan.ComposeDependencies;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.ImagePlan.ServicePlan;
import io.github.dockerdigest.plan.RestartScope;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.spec.UpdatePolicy;
import io.github.dockerdigest.workload.WorkloadDrivers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Asks the drivers how they would replace the workloads that are due. This reads Compose projects
 * and systemd units, so it runs only for a plan that has work. A workload that its driver refuses
 * blocks only itself and the workloads that depend on it.
 */
public final class DueWorkloads {
  private final Engine engine;
  private final WorkloadDrivers drivers;
  private final ImagePlan plan;
  private final Gates gates;
  private final RestartScope scope;
  private final List<Workload> workloads = new ArrayList<>();
  private final List<AgentException> refusals = new ArrayList<>();
  private final Set<String> omittedIds = new HashSet<>();

  private DueWorkloads(Observer observer, WorkloadDrivers drivers, ImagePlan plan) {
    this.engine = observer.engine();
    this.gates = new Gates(observer, plan);
    this.scope = RestartScope.of(plan.observed());
    this.drivers = drivers;
    this.plan = plan;
  }

  /**
   * Throws if every workload is refused, or a job that they wait for, so that nothing is pulled or
   * tagged for them.
   */
  public static DueWorkloads of(Observer observer, WorkloadDrivers drivers, ImagePlan plan) {
    DueWorkloads due = new DueWorkloads(observer, drivers, plan);
    plan.fromRecord().forEach(failed -> due.workloads.add(drivers.plan(failed.deployed())));
    due.addContainers();
    plan.servicesDue().forEach(due::addService);
    boolean lacksJob = plan.jobs().stream().anyMatch(job -> due.omittedIds.contains(job.id()));
    if ((due.workloads.isEmpty() || lacksJob) && !due.refusals.isEmpty()) {
      throw due.joinRefusals("");
    }
    return due;
  }

  /** In the order in which to replace them, with the workloads that depend on them. */
  public List<Workload> workloads() {
    return List.copyOf(workloads);
  }

  /** The same, with their gates. This runs their probes, so it is left until the update starts. */
  public List<Workload> withGates() {
    return gates.addTo(workloads);
  }

  /**
   * The plan without the workloads that were refused, or have stopped or gone since it was made.
   */
  public ImagePlan remainingPlan() {
    return plan.without(omittedIds::contains);
  }

  /** The names of the locks that keep the updates of related workloads apart. */
  public Set<String> relatedLocks() {
    return remainingPlan().containersDue().stream()
        .flatMap(container -> drivers.related(container, plan.spec().policy()).stream())
        .map(key -> "workload " + key)
        .collect(Collectors.toSet());
  }

  public @Nullable AgentException refusal() {
    return refusals.isEmpty() ? null : joinRefusals("; the other workloads are not held back");
  }

  private AgentException joinRefusals(String suffix) {
    String message =
        refusals.stream().map(AgentException::getMessage).collect(Collectors.joining("; "));
    return new AgentException(refusals.get(0).code(), message + suffix);
  }

  private void addContainers() {
    List<Inspection> inspected = new ArrayList<>();
    for (Container container : plan.containersDue()) {
      engine
          .containers()
          .find(container.id())
          // A job that has just finished must not be run again.
          .filter(
              now ->
                  container.stopped()
                      || !now.container().stopped()
                      || plan.spec().isRollback()
                      || plan.spec().selection().names(container))
          .ifPresentOrElse(inspected::add, () -> omittedIds.add(container.id()));
    }
    inspected.removeIf(each -> !attempt(() -> requireReady(each), List.of(each.id())));
    Inventory inventory = plan.observed().inventory();
    new ComposeDependencies(inventory.containers())
        .sort(
            planAllowed(inspected),
            each ->
                inventory.containers().stream()
                    .filter(container -> container.name().equals(each.name()))
                    .toList())
        .forEach(
            each ->
                workloads.add(
                    isJob(each.name())
                        ? each.asJob()
                        : scope.hasFailed(each.name()) ? each.started() : each));
  }

  private void requireReady(Inspection container) {
    if (isJob(container.name()) && container.running()) {
      throw new AgentException(
          ErrorCode.RESTART_REFUSED,
          "will not update the services that wait for "
              + container
              + ": that job is still running; wait until it ends");
    }
    gates.requireTimeFor(container);
  }

  private boolean isJob(String name) {
    return plan.jobs().stream().anyMatch(job -> job.name().equals(name));
  }

  private void addService(ServicePlan service) {
    attempt(
        () ->
            workloads.add(
                drivers.plan(
                    service.service(),
                    requireNonNull(service.target()),
                    gates.timeToUnhealthyOf(service))),
        List.of(service.service().id()));
  }

  /** Planning all containers at once is far cheaper, so groups are tried only after a refusal. */
  private List<Workload> planAllowed(List<Inspection> containers) {
    UpdatePolicy policy = plan.spec().policy();
    try {
      return drivers.plan(containers, policy);
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException refusal) {
      List<Inspection> allowed = new ArrayList<>();
      for (List<Inspection> group : drivers.independentGroups(containers)) {
        if (attempt(
            () -> drivers.plan(group, policy), group.stream().map(Inspection::id).toList())) {
          allowed.addAll(group);
        }
      }
      return drivers.plan(allowed, policy);
    }
  }

  private boolean attempt(Runnable planning, List<String> ids) {
    try {
      planning.run();
      return true;
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException refusal) {
      refusals.add(refusal);
      omittedIds.addAll(ids);
      return false;
    }
  }
}
