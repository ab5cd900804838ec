package io.github.dockerdigest.plan;

import io.github.dockerdigest.inventory.Exit;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.inventory.Replica;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a workload has been doing since its last update.
 *
 * @param next what to store in place of {@code deployed}
 * @param failedReplica the name of the replica that has the verdict; empty if that is {@code OK}
 * @param problem in words; empty if the verdict is {@code OK}
 * @param image what it runs, if that is a local image and was looked up
 * @param logLines its last output if it is failing, which can hold secrets
 */
public record WorkloadHealth(
    DeployedWorkload deployed,
    DeployedWorkload next,
    List<Replica> replicas,
    Verdict verdict,
    String failedReplica,
    String problem,
    @Nullable LocalImage image,
    List<String> logLines) {
  /** The workload's condition. If several failures apply, the first in this order counts. */
  public enum Verdict {
    OK,
    FAILED_PROBATION,
    /** An update, of this image or of another, left it failing, and it still is. */
    DOWN,
    /** A crash has stopped it after its probation. The next update or rollback starts it. */
    CRASHED
  }

  public static WorkloadHealth judge(
      DeployedWorkload deployed, List<Replica> replicas, HealthRules rules) {
    Instant until = deployed.leftDown() ? null : deployed.probationUntil();
    boolean ended =
        until == null
            ? replicas.stream().allMatch(rules::hasRecovered)
            : rules.now().isAfter(until)
                && replicas.stream()
                    .noneMatch(replica -> rules.isUndecided(replica, deployed.since(), until));
    DeployedWorkload afterwards =
        deployed.isSuspended()
            ? deployed.startedAgain(rules.now(), rules.now())
            : deployed.unwatched();
    DeployedWorkload unlessFailing = ended ? afterwards : deployed;
    String kind = deployed.workload().kind() == Workload.Kind.SWARM ? "service " : "container ";
    for (Verdict verdict : Verdict.values()) {
      for (Replica replica : replicas) {
        Optional<String> problem = problem(verdict, deployed, replica, rules);
        if (problem.isPresent()) {
          DeployedWorkload next = verdict == Verdict.CRASHED ? unlessFailing : deployed;
          return new WorkloadHealth(
              deployed,
              next,
              replicas,
              verdict,
              replica.name(),
              kind + replica.name() + " " + problem.get(),
              null,
              List.of());
        }
      }
    }
    return new WorkloadHealth(
        deployed, unlessFailing, replicas, Verdict.OK, "", "", null, List.of());
  }

  public WorkloadHealth withLogLines(List<String> lines) {
    return new WorkloadHealth(
        deployed, next, replicas, verdict, failedReplica, problem, image, lines);
  }

  public WorkloadHealth withImage(@Nullable LocalImage found) {
    return new WorkloadHealth(
        deployed, next, replicas, verdict, failedReplica, problem, found, logLines);
  }

  public Workload workload() {
    return deployed.workload();
  }

  /** Whether the agent's runs report an error because of this workload. */
  public boolean isFailing() {
    return verdict == Verdict.FAILED_PROBATION || verdict == Verdict.DOWN;
  }

  /** Whether a container with this name is one of its replicas. */
  public boolean has(String container) {
    return workload().kind() != Workload.Kind.SWARM
        && replicas.stream().anyMatch(replica -> replica.name().equals(container));
  }

  /** Why the replica has this verdict, if it has. */
  private static Optional<String> problem(
      Verdict verdict, DeployedWorkload deployed, Replica replica, HealthRules rules) {
    Instant since = deployed.since();
    Optional<Instant> until =
        Optional.ofNullable(deployed.probationUntil()).filter(any -> !deployed.leftDown());
    return switch (verdict) {
      case OK -> Optional.empty();
      case FAILED_PROBATION ->
          until
              .flatMap(end -> rules.probationFailure(replica, since, end))
              .map(what -> what + " during its probation");
      case DOWN ->
          deployed.leftDown()
              ? rules.whyDown(replica, since).map(what -> what + " since a failed update")
              : until.flatMap(end -> rules.stoppedByDependency(replica, since, end));
      case CRASHED ->
          replica
              .finalExitAfter(since)
              .filter(Exit::isCrash)
              .map(exit -> "exited with status " + exit.status());
    };
  }
}
