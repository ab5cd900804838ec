package io.github.dockerdigest.observe;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.inventory.HealthCheckConfig;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.inventory.Replica;
import io.github.dockerdigest.plan.DeployedWorkload;
import io.github.dockerdigest.plan.Gate;
import io.github.dockerdigest.plan.HealthRules;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.ImagePlan.ServicePlan;
import io.github.dockerdigest.plan.ObservedImage;
import io.github.dockerdigest.plan.ObservedImage.ObservedContainer;
import io.github.dockerdigest.plan.ObservedImage.ObservedService;
import io.github.dockerdigest.plan.RestartScope;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.plan.WorkloadHealth;
import io.github.dockerdigest.plan.WorkloadHealth.Verdict;
import io.github.dockerdigest.spec.ImageSpec.Origin;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.Probe;
import io.github.dockerdigest.spec.UpdatePolicy;
import io.github.dockerdigest.workload.ImageDefaults;
import io.github.dockerdigest.workload.ReplicaReader;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Builds the {@link Gate}, the health check after a restart, for each workload of a plan. It runs
 * before the update stops anything.
 */
final class Gates {
  private static final int FIRST_API_WITH_START_INTERVAL = 44;

  private final Observer observer;
  private final ImagePlan plan;
  private final ObservedImage observed;
  private final RestartScope scope;

  Gates(Observer observer, ImagePlan plan) {
    this.observer = observer;
    this.plan = plan;
    this.observed = plan.observed();
    this.scope = RestartScope.of(observed);
  }

  /** Gives each running workload a gate, which records its health before the update. */
  List<Workload> addTo(List<Workload> workloads) {
    return Gate.relaxForAlreadyFailing(
        workloads.stream().map(each -> each.running() ? each.with(gateOf(each)) : each).toList(),
        each ->
            each.kind() == Workload.Kind.SWARM
                || (plan.spec().names().contains(each.image()) && !each.isRestartOnly()));
  }

  /** Refuses a {@code health-timeout} that ends while the new image may still be starting. */
  void requireTimeFor(Inspection container) {
    LocalImage local = plan.tag().local();
    JsonNode next =
        plan.pull()
            .map(observer.images()::defaultsOf)
            .orElse(local == null ? Json.object() : local.defaults());
    if (container.running() && plan.spec().policy().find(PolicyKey.HEALTH_TIMEOUT).isPresent()) {
      JsonNode old =
          observer
              .images()
              .describe(container.container().imageId(), null)
              .map(LocalImage::defaults)
              .orElseGet(Json::object);
      HealthCheckConfig check = ImageDefaults.healthCheck(container, old, next);
      requireTime(container, check, check.startPeriod(), "has a start period of");
    }
  }

  /**
   * How long the service's health check can take to report a failure, on the old or the new image,
   * whichever is longer. Throws if {@code health-timeout} ends before the engine first runs that
   * check, as the swarm waits for its result.
   */
  Duration timeToUnhealthyOf(ServicePlan service) {
    HealthCheckConfig next = healthCheck(service, service.decision().target());
    requireTime(service.service(), next, next.startPeriod(), "has a start period of");
    requireTime(
        service.service(),
        next,
        next.firstRun(observer.engine().info().api().atLeast(FIRST_API_WITH_START_INTERVAL)),
        "first runs after");
    return Collections.max(
        List.of(
            next.timeToUnhealthy(),
            healthCheck(service, service.observed().running()).timeToUnhealthy()));
  }

  private HealthCheckConfig healthCheck(ServicePlan service, @Nullable ImageVersion version) {
    return HealthCheckConfig.of(
        service.service().json().at("/Spec/TaskTemplate/ContainerSpec/Healthcheck"),
        version == null
            ? Json.object()
            : observer.images().defaultsOf(version).path("Healthcheck"));
  }

  /** Throws if {@code health-timeout} is shorter than {@code needed}, except in a rollback. */
  private void requireTime(Object workload, HealthCheckConfig check, Duration needed, String what) {
    Optional<Duration> bound = plan.spec().policy().find(PolicyKey.HEALTH_TIMEOUT);
    if (check.isEnabled()
        && !plan.spec().isRollback()
        && bound.filter(time -> time.compareTo(needed) < 0).isPresent()) {
      throw new AgentException(
          ErrorCode.HEALTH_TIMEOUT_TOO_SHORT,
          "will not restart %s: health-timeout is %s, but its health check %s %s; remove health-timeout, or set it to %s"
              .formatted(
                  workload,
                  Durations.format(bound.get()),
                  what,
                  Durations.format(needed),
                  Durations.format(Collections.max(List.of(needed, check.timeToUnhealthy())))));
    }
  }

  private Gate gateOf(Workload workload) {
    Optional<WorkloadHealth> known =
        observed.health().stream()
            .filter(each -> each.workload().name().equals(workload.name()))
            .findFirst();
    Probe probe = probeOf(workload);
    if (plan.spec().origin() == Origin.PROBATION && known.isPresent()) {
      // The restored image is probed only if it passed that probe before the update.
      Gate stored = known.get().workload().gate();
      probe = stored.before() == Gate.Health.HEALTHY ? stored.probe() : null;
      if (known.get().verdict() == Verdict.FAILED_PROBATION) {
        return new Gate(probe, Gate.Health.DOWN, Gate.Role.FAILED_PROBATION);
      }
    }
    return new Gate(probe, healthOf(workload, probe), Gate.Role.MUST_BE_HEALTHY);
  }

  private Gate.Health healthOf(Workload workload, @Nullable Probe probe) {
    ReplicaReader reader = observer.health().reader();
    Instant now = observed.host().now().toInstant();
    HealthRules rules = new HealthRules(now, plan.spec().policy().settle());
    // Crashes before the last update do not count, as they happened on another image.
    Instant updated =
        observed
            .record()
            .deployed()
            .last()
            .find(workload.name())
            .map(DeployedWorkload::since)
            .orElse(Instant.EPOCH);
    return reader
        .read(workload, Collections.max(List.of(updated, now.minus(HealthRules.RECENT))), now)
        .stream()
        // A stopped replica beside running ones was stopped on purpose, or has been scaled down.
        .filter(
            each ->
                each.replica().state() != Replica.State.STOPPED
                    || scope.hasFailed(each.replica().name()))
        .map(
            each -> {
              Gate.Health health = rules.beforeUpdate(each.replica());
              return health == Gate.Health.HEALTHY
                      && probe != null
                      && reader.probe(probe, each.container()).hasFailed()
                  ? Gate.Health.UNHEALTHY
                  : health;
            })
        .max(Comparator.naturalOrder())
        .orElse(Gate.Health.HEALTHY);
  }

  /**
   * Null if no probe is set, and for a container of another image, which is recreated only because
   * it depends on an updated one.
   */
  private @Nullable Probe probeOf(Workload workload) {
    Optional<UpdatePolicy> labels =
        workload.kind() == Workload.Kind.SWARM
            ? observed.services().stream()
                .filter(each -> each.service().name().equals(workload.name()))
                .map(ObservedService::labels)
                .findFirst()
            : observed.containers().stream()
                .filter(each -> each.container().name().equals(workload.name()))
                .map(ObservedContainer::labels)
                .findFirst();
    return labels
        .map(observed::probeFor)
        .or(
            () ->
                observed
                    .record()
                    .deployed()
                    .last()
                    .find(workload.name())
                    .filter(any -> scope.hasFailed(workload.name()))
                    .map(each -> each.workload().gate().probe()))
        .orElse(null);
  }
}
