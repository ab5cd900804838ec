package io.github.dockerdigest.plan;

import io.github.dockerdigest.inventory.Exit;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.inventory.Replica;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How a workload has been doing since its last update.
 *
 * @param next what to store in place of {@code deployed}
 * @param problem in words; empty if the verdict is {@code OK}
 * @param image what it runs, if that is a local image
 * @param logLines its last output if it is failing, which can hold secrets
 */
public record WorkloadHealth(
    DeployedWorkload deployed,
    DeployedWorkload next,
    List<Replica> replicas,
    Verdict verdict,
    String problem,
    @Nullable LocalImage image,
    List<String> logLines) {
  /** What the replicas show. */
  public enum Verdict {
    OK,
    FAILED_PROBATION,
    /** An update left it failing, and it still is. */
    DOWN,
    /** A crash has stopped it after its probation. The next update or rollback starts it. */
    CRASHED
  }

  public static WorkloadHealth judge(
      DeployedWorkload deployed,
      List<Replica> replicas,
      @Nullable LocalImage image,
      HealthRules rules) {
    Instant since = deployed.since();
    Instant until = deployed.probationUntil();
    Verdict failure;
    Function<Replica, Optional<String>> problem;
    boolean ended;
    if (until != null) {
      failure = Verdict.FAILED_PROBATION;
      problem =
          replica ->
              rules
                  .probationFailure(replica, since, until)
                  .map(what -> what + " during its probation");
      ended =
          rules.now().isAfter(until)
              && replicas.stream().noneMatch(replica -> rules.isUndecided(replica, since, until));
    } else if (deployed.leftDown()) {
      failure = Verdict.DOWN;
      problem =
          replica -> rules.whyDown(replica, since).map(what -> what + " since a failed update");
      ended = replicas.stream().allMatch(rules::hasRecovered);
    } else {
      failure = Verdict.CRASHED;
      problem =
          replica ->
              replica
                  .finalExitAfter(since)
                  .filter(Exit::isCrash)
                  .map(exit -> "exited with status " + exit.status());
      ended = true;
    }
    String kind = deployed.workload().kind() == Workload.Kind.SWARM ? "service " : "container ";
    return replicas.stream()
        .flatMap(
            replica ->
                problem.apply(replica).map(what -> kind + replica.name() + " " + what).stream())
        .findFirst()
        .map(
            what ->
                new WorkloadHealth(deployed, deployed, replicas, failure, what, image, List.of()))
        .orElseGet(
            () ->
                new WorkloadHealth(
                    deployed,
                    ended ? deployed.unwatched() : deployed,
                    replicas,
                    Verdict.OK,
                    "",
                    image,
                    List.of()));
  }

  public WorkloadHealth withLogLines(List<String> lines) {
    return new WorkloadHealth(deployed, next, replicas, verdict, problem, image, lines);
  }

  public Workload workload() {
    return deployed.workload();
  }

  /** Whether runs fail because of it. */
  public boolean isFailing() {
    return verdict == Verdict.FAILED_PROBATION || verdict == Verdict.DOWN;
  }

  /** Whether a container with this name is one of its replicas. */
  public boolean has(String container) {
    return workload().kind() != Workload.Kind.SWARM
        && replicas.stream().anyMatch(replica -> replica.name().equals(container));
  }
}
