package io.github.dockerdigest.observe;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Replica;
import io.github.dockerdigest.inventory.Replica.FailingCheck;
import io.github.dockerdigest.plan.DeployedWorkload;
import io.github.dockerdigest.plan.Deployment;
import io.github.dockerdigest.plan.Gate;
import io.github.dockerdigest.plan.HealthRules;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.plan.WorkloadHealth;
import io.github.dockerdigest.spec.Probe;
import io.github.dockerdigest.spec.UpdatePolicy;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.HostImages;
import io.github.dockerdigest.workload.ProbeResult;
import io.github.dockerdigest.workload.ReplicaReader;
import io.github.dockerdigest.workload.ReplicaReader.Found;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Checks the health of the workloads that earlier updates restarted, and records when one has
 * passed its probation: the time after an update in which a failure is still rolled back. It asks
 * no registry, and takes no lock on an image.
 */
public record HealthObserver(HostImages images, ReplicaReader reader, State state) {
  private static final Duration PROBE_INTERVAL = Duration.ofSeconds(1);
  private static final int CONCURRENT_WORKLOADS = 8;

  /** How long the workloads of a host may take to come up after the engine has started. */
  private static final Duration BOOT_GRACE = Duration.ofMinutes(1);

  /**
   * Empty during an update of the image, so that the update's restarts do not count as failures.
   *
   * @param unwatched which other workloads to check, besides those that are on probation or that an
   *     update left down
   * @param repeatProbe whether to repeat a failing probe until it passes, or has failed for long
   *     enough to count. It is for callers that will not run again soon
   */
  public List<WorkloadHealth> observe(
      ImageRecord record, Predicate<DeployedWorkload> unwatched, boolean repeatProbe) {
    Deployment last = record.deployed().last();
    List<DeployedWorkload> toCheck =
        last.workloads().stream().filter(each -> each.isWatched() || unwatched.test(each)).toList();
    if (toCheck.isEmpty() || state.journal().has(record.image())) {
      return List.of();
    }
    return Threads.map(
            toCheck,
            CONCURRENT_WORKLOADS,
            each -> observe(record.image(), each, last.policy(), repeatProbe))
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }

  /** Empty if someone has removed the workload, or given it another image. */
  private Optional<WorkloadHealth> observe(
      Reference image, DeployedWorkload stored, UpdatePolicy policy, boolean repeatProbe) {
    Deadline repeatUntil =
        Deadline.after(repeatProbe ? policy.settle().plus(PROBE_INTERVAL) : Duration.ZERO);
    Optional<WorkloadHealth> health = judge(image, stored, policy);
    while (!repeatUntil.passed()
        && health
            .filter(each -> !each.isFailing() && each.next().probeFailingSince() != null)
            .isPresent()) {
      repeatUntil.sleep(PROBE_INTERVAL);
      health = judge(image, health.get().next(), policy);
    }
    DeployedWorkload next = health.map(WorkloadHealth::next).orElse(null);
    if (!stored.equals(next) && !state.journal().has(image)) {
      state.ifPossible(
          () ->
              state
                  .images()
                  .update(
                      image,
                      record -> record.with(record.deployed().last().replacing(stored, next))));
    }
    return health;
  }

  private Optional<WorkloadHealth> judge(
      Reference image, DeployedWorkload deployed, UpdatePolicy policy) {
    Instant start = state.clock().instant();
    List<Found> found =
        reader.read(deployed.workload(), deployed.since(), start).stream()
            .filter(each -> runsItsContent(deployed, each))
            .toList();
    if (found.isEmpty()) {
      return Optional.empty();
    }
    Instant failingSince = requireNonNullElse(deployed.probeFailingSince(), start);
    // If no run checked at the end of the probation, the probe may have begun to fail within it.
    Instant began =
        Collections.min(
            List.of(failingSince, requireNonNullElse(deployed.probationUntil(), failingSince)));
    List<Replica> replicas = new ArrayList<>();
    List<String> probeOutput = new ArrayList<>();
    for (Found each : found) {
      Optional<ProbeResult> failure =
          probe(deployed, each, policy, start).filter(ProbeResult::hasFailed);
      Replica replica =
          failure
              .map(
                  result ->
                      each.replica()
                          .with(
                              new FailingCheck(
                                  "fails its probe (" + result.summary() + ")",
                                  began,
                                  failingSince,
                                  true)))
              .orElse(each.replica());
      if (replica.failing() != null && each.container().filter(reader::isStopping).isPresent()) {
        replicas.add(replica.with(null));
      } else {
        replicas.add(replica);
        failure.ifPresent(result -> probeOutput.addAll(result.lines("probe")));
      }
    }
    DeployedWorkload probed =
        deployed.withProbeFailingSince(probeOutput.isEmpty() ? null : failingSince);
    HealthRules rules = new HealthRules(state.clock().instant(), policy.settle());
    WorkloadHealth health = WorkloadHealth.judge(probed, replicas, rules);
    if (health.verdict() == WorkloadHealth.Verdict.FAILED_PROBATION) {
      health =
          WorkloadHealth.judge(probed, excusingOtherRestarts(image, replicas, rules.now()), rules);
    }
    return Optional.of(
        health.isFailing() ? health.withLogLines(logLines(health, found, probeOutput)) : health);
  }

  private static List<String> logLines(
      WorkloadHealth health, List<Found> found, List<String> probeOutput) {
    Found failed =
        found.stream()
            .filter(each -> each.replica().name().equals(health.failedReplica()))
            .findFirst()
            .orElseThrow();
    return Stream.concat(failed.logLines().get().stream(), probeOutput.stream()).toList();
  }

  /**
   * Discounts the failures during other updates and just after the engine started. A workload may
   * fail only because its database is being updated, or is still starting after a reboot.
   */
  private List<Replica> excusingOtherRestarts(
      Reference image, List<Replica> replicas, Instant now) {
    List<Replica> excused = new ArrayList<>(replicas);
    BiConsumer<Instant, Instant> excuse =
        (start, end) -> excused.replaceAll(replica -> replica.excusing(start, end));
    List<Update> interrupted = state.interruptedUpdates();
    state.journal().unfinished().stream()
        .filter(update -> !update.workloads().isEmpty() && !interrupted.contains(update))
        .forEach(update -> excuse.accept(update.images().get(0).event().time(), now));
    Map<Reference, Instant> starts = new HashMap<>();
    state.history().readable().stream()
        .filter(event -> !event.workloads().isEmpty() && !event.image().equals(image))
        .forEach(event -> starts.put(event.image(), event.time()));
    for (ImageRecord other : state.images().all()) {
      Instant start = starts.get(other.image());
      if (start != null) {
        other
            .deployed()
            .last()
            .workloads()
            .forEach(workload -> excuse.accept(start, workload.since()));
      }
    }
    Instant deployedAt =
        state.images().get(image).deployed().last().workloads().stream()
            .map(DeployedWorkload::since)
            .min(Comparator.naturalOrder())
            .orElse(now);
    reader
        .engineStart()
        .filter(deployedAt::isBefore)
        .ifPresent(start -> excuse.accept(start, start.plus(BOOT_GRACE)));
    return excused;
  }

  /**
   * A replica that has restarted gets as long to come up as it did in the update's {@link Gate}.
   */
  private Optional<ProbeResult> probe(
      DeployedWorkload deployed, Found found, UpdatePolicy policy, Instant now) {
    Gate gate = deployed.workload().gate();
    Probe probe = gate.probe();
    Replica replica = found.replica();
    Duration startUp =
        policy.healthTimeout(
            found
                .container()
                .map(each -> each.healthCheck().timeToUnhealthy())
                .orElse(Duration.ZERO));
    boolean starting =
        replica.startedAt().isAfter(deployed.since()) && replica.uptime(now).compareTo(startUp) < 0;
    return probe == null || starting || !deployed.isWatched()
        ? Optional.empty()
        : Optional.of(reader.probe(probe, found.container()));
  }

  private boolean runsItsContent(DeployedWorkload deployed, Found found) {
    Digest expected = deployed.content();
    Digest actual = found.content();
    return expected == null
        || actual == null
        || expected.equals(actual)
        || (deployed.workload().kind() != Workload.Kind.SWARM
            && images.haveSameContent(expected, actual));
  }

  /** Adds the workload's image, which {@link #observe} leaves out, as an inspect can be slow. */
  WorkloadHealth withImage(WorkloadHealth health) {
    Digest id = health.deployed().content();
    return id == null || health.workload().kind() == Workload.Kind.SWARM
        ? health
        : health.withImage(images.describeOrRecall(id).orElse(null));
  }
}
