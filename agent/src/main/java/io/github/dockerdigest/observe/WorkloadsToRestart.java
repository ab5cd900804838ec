package io.github.dockerdigest.observe;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.plan.ComposeDependencies;
import io.github.dockerdigest.plan.DeployedWorkload;
import io.github.dockerdigest.plan.Gate;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.ImagePlan.ServicePlan;
import io.github.dockerdigest.plan.RestartScope;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.plan.WorkloadHealth;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.workload.Definitions;
import io.github.dockerdigest.workload.StartFirstPlanner;
import io.github.dockerdigest.workload.WorkloadDrivers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out how to replace the workloads (containers and swarm services) that are due, that is,
 * that an {@link ImagePlan} restarts in this run. It asks the driver for each kind of workload,
 * which reads Compose projects and systemd units, so it is used only for a plan with changes. If a
 * driver refuses a workload, that blocks only the workload and those that depend on it.
 */
public final class WorkloadsToRestart {
  private final Engine engine;
  private final WorkloadDrivers drivers;
  private final ImagePlan plan;
  private final Gates gates;
  private final DependencyImages dependencyImages;
  private final DependentUnits units;
  private final RestartScope scope;
  private final List<Workload> workloads = new ArrayList<>();
  private final List<AgentException> refusals = new ArrayList<>();
  private final Set<String> omittedIds = new HashSet<>();

  private WorkloadsToRestart(Observer observer, ImagePlan plan) {

    this.engine = observer.engine();
    this.gates = new Gates(observer, plan);
    this.dependencyImages = new DependencyImages(observer);
    this.units = new DependentUnits(new LocalTagVerifier(observer), plan.spec().names());
    this.scope = RestartScope.of(plan.observed());
    this.drivers = observer.drivers();
    this.plan = plan;
  }

  /**
   * Throws if every workload is refused, or if a job is: a one-shot container, such as a migration,
   * that the others wait for. Nothing is then pulled or tagged.
   */
  public static WorkloadsToRestart of(Observer observer, ImagePlan plan) {
    WorkloadsToRestart due = new WorkloadsToRestart(observer, plan);
    due.addContainers();
    due.addCrashedWorkloads();
    plan.servicesDue().forEach(due::addService);
    boolean lacksJob = plan.jobs().stream().anyMatch(job -> due.omittedIds.contains(job.id()));
    if ((due.workloads.isEmpty() || lacksJob) && !due.refusals.isEmpty()) {
      throw due.joinRefusals("");
    }
    return due;
  }

  /** The due workloads and their dependants, in the order in which to replace them. */
  public List<Workload> workloads() {
    return List.copyOf(workloads);
  }

  /**
   * Like {@link #workloads}, each with its {@link Gate}. This probes the workloads, so call it only
   * when the update starts.
   */
  public List<Workload> withGates() {
    return gates.addTo(workloads);
  }

  /**
   * The plan without the workloads that were refused, or have stopped or gone since it was made.
   */
  public ImagePlan remainingPlan() {
    return plan.without(omittedIds::contains);
  }

  /** The pulls that must come before the update, besides that of the plan's own image. */
  public List<DependencyPull> dependencyPulls() {
    return dependencyImages.pullsFor(workloads);
  }

  /** The names of the locks that keep related workloads from being updated at the same time. */
  public Set<String> relatedLocks() {
    return remainingPlan().containersDue().stream()
        .flatMap(container -> drivers.related(container, plan.spec().policy()).stream())
        .map(key -> "workload " + key)
        .collect(Collectors.toSet());
  }

  public void requireNoneRefused() {
    if (!refusals.isEmpty()) {
      throw joinRefusals("; the images that move with it are not updated either");
    }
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
    ComposeDependencies dependencies =
        new ComposeDependencies(plan.observed().inventory().containers());
    List<Workload> planned = planAllowed(inspected);
    workloads.addAll(
        dependencies.sort(
            Stream.concat(planned.stream(), restartedAfter(planned, dependencies)).toList()));
  }

  /** The crashed workloads are replaced first, as they are down. */
  private void addCrashedWorkloads() {
    List<Workload> crashed = new ArrayList<>();
    for (WorkloadHealth each : plan.crashedWorkloads()) {
      attempt(() -> crashed.add(planCrashed(each.deployed())), List.of(each.workload().name()));
    }
    if (!crashed.isEmpty()) {
      List<Workload> all =
          drivers.withDependentUnits(
              Stream.concat(crashed.stream(), workloads.stream()).toList(), plan.spec().policy());
      attempt(
          () -> {
            List<Workload> safe = withSafeTags(all);
            workloads.clear();
            workloads.addAll(safe);
          },
          crashed.stream().map(Workload::name).toList());
    }
  }

  private Workload planCrashed(DeployedWorkload crashed) {
    Workload workload = drivers.plan(crashed, plan.returnsTo().orElse(null));
    // A dependent unit that an update left down is refused here, and not with all other dependants.
    return units.forUpdate(List.of(workload)).get(0);
  }

  /** The containers whose {@code depends_on} asks for a restart after one of the workloads. */
  private Stream<Workload> restartedAfter(
      List<Workload> planned, ComposeDependencies dependencies) {
    List<Container> all = plan.observed().inventory().containers();
    Map<String, Boolean> runningByService = new HashMap<>();
    for (Workload workload : planned) {
      all.stream()
          .filter(each -> each.name().equals(workload.name()))
          .forEach(
              each ->
                  runningByService.put(ComposeDependencies.serviceOf(each), workload.running()));
    }
    return all.stream()
        .filter(
            each ->
                ComposeDependencies.hasAny(each)
                    && !each.stopped()
                    && each.reference().isPresent()
                    && plan.spec().selection().followsItsImage(each))
        .filter(each -> !runningByService.containsKey(ComposeDependencies.serviceOf(each)))
        .filter(
            each ->
                dependencies.restartTriggersOf(each).stream()
                    .anyMatch(
                        trigger ->
                            runningByService.getOrDefault(
                                ComposeDependencies.serviceOf(trigger), false)))
        .map(each -> drivers.planRestart(each, dependencies.restartTriggersOf(each)));
  }

  private List<Workload> planContainers(List<Inspection> containers) {
    List<Workload> planned = drivers.plan(containers, plan.spec().policy(), Definitions.of(plan));
    planned.forEach(this::requireDependencyImages);
    return withSafeTags(planned).stream()
        .map(
            each ->
                isJob(each.name())
                    ? each.asJob()
                    : scope.hasFailed(each.name()) ? each.started() : each)
        .map(this::withStrategy)
        .toList();
  }

  private List<Workload> withSafeTags(List<Workload> planned) {
    return plan.spec().isRollback() ? units.forRecovery(planned) : units.forUpdate(planned);
  }

  private void requireDependencyImages(Workload workload) {
    if (!plan.spec().isRollback() && isJob(workload.name()) && plan.restartsHeld()) {
      dependencyImages.requireJob(workload);
    }
    dependencyImages.requireNewOnes(workload);
  }

  private Workload withStrategy(Workload workload) {
    StartFirstPlanner planner = new StartFirstPlanner(drivers);
    return plan.observed().containers().stream()
        .filter(each -> each.container().name().equals(workload.name()))
        .map(each -> plan.observed().policyFor(each.labels()).get(PolicyKey.STRATEGY))
        .map(
            strategy ->
                plan.spec().isRollback()
                    ? planner.planIfPossible(workload, strategy)
                    : planner.plan(workload, strategy))
        .findFirst()
        .orElse(workload);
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

  /**
   * Plans the containers that no driver refuses. Planning all at once is far cheaper, so
   * independent sets of them are tried one by one only after a refusal.
   */
  private List<Workload> planAllowed(List<Inspection> containers) {
    try {
      return planContainers(containers);
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException refusal) {
      List<Inspection> allowed = new ArrayList<>();
      for (List<Inspection> group : drivers.independentGroups(containers)) {
        if (attempt(() -> planContainers(group), group.stream().map(Inspection::id).toList())) {
          allowed.addAll(group);
        }
      }
      return planContainers(allowed);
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
