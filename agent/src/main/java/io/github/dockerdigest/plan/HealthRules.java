package io.github.dockerdigest.plan;

import io.github.dockerdigest.inventory.Exit;
import io.github.dockerdigest.inventory.Replica;
import io.github.dockerdigest.inventory.Replica.FailingCheck;
import io.github.dockerdigest.inventory.Replica.State;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Decides whether a container, unit or swarm task (a {@link Replica}) is failing, from its exits
 * and its health checks.
 *
 * @param settle how long a check must keep failing to count as a failure, and the least time that a
 *     replica must run after its crashes to count as recovered
 */
public record HealthRules(Instant now, Duration settle) {
  /** Older crashes do not count against a workload that is about to be updated. */
  public static final Duration RECENT = Duration.ofMinutes(10);

  /** A workload that an update left down is watched until it has run for this long. */
  private static final Duration STABLE = Duration.ofMinutes(1);

  /** How a replica is doing before its update. */
  public Gate.Health beforeUpdate(Replica replica) {
    if (replica.state() != State.RUNNING || isLooping(replica, now.minus(RECENT))) {
      return Gate.Health.DOWN;
    }
    return failingCheck(replica).isPresent() ? Gate.Health.UNHEALTHY : Gate.Health.HEALTHY;
  }

  /** Describes a failure that began between {@code since} and {@code until}, and has not ended. */
  Optional<String> probationFailure(Replica replica, Instant since, Instant until) {
    if (replica.exitsAfter(since).stream()
        .anyMatch(
            exit -> exit.cause() == Exit.Cause.OUT_OF_MEMORY && !exit.time().isAfter(until))) {
      return Optional.of("was killed for lack of memory");
    }
    Optional<Crashes> crashes = crashesBegunIn(replica, since, until);
    Optional<Exit> finalCrash = replica.finalExitAfter(since).filter(Exit::isCrash);
    if (finalCrash.isPresent()
        && (!finalCrash.get().time().isAfter(until)
            || crashes.filter(Crashes::areRepeated).isPresent())) {
      return Optional.of("exited with status " + finalCrash.get().status());
    }
    return crashes
        .filter(each -> each.areLoop(replica, now, settle))
        .map(each -> "has crashed " + each.count() + " times")
        .or(
            () ->
                failingCheck(replica)
                    .filter(
                        check ->
                            !check.since().isAfter(until)
                                && !check.countsFrom().plus(settle).isAfter(now))
                    .map(FailingCheck::what));
  }

  /**
   * Describes a crash that happened while other workloads were restarting. The replica is then
   * started again, and only another failure counts against its image.
   */
  Optional<String> stoppedByDependency(Replica replica, Instant since, Instant until) {
    return replica
        .finalExitAfter(since)
        .filter(exit -> exit.cause() == Exit.Cause.DEPENDENCY && !exit.time().isAfter(until))
        .map(
            exit ->
                "exited with status " + exit.status() + " while other workloads were restarting");
  }

  /** Whether something that began by {@code until} may still turn out to be a failure. */
  boolean isUndecided(Replica replica, Instant since, Instant until) {
    FailingCheck failing = replica.failing();
    return (failing != null && !failing.since().isAfter(until))
        || crashesBegunIn(replica, since, until)
            .filter(each -> each.mayContinue(replica, now, settle))
            .isPresent();
  }

  /**
   * Why a replica that an update left down at {@code since} is still down. Empty if it has
   * recovered, or if someone has stopped it by hand.
   */
  Optional<String> whyDown(Replica replica, Instant since) {
    if (replica.state() == State.STOPPED) {
      return Optional.of("is down")
          .filter(
              any ->
                  replica
                      .finalExitAfter(since)
                      .map(exit -> exit.isCrash() || exit.cause() == Exit.Cause.DEPENDENCY)
                      .orElse(true));
    }
    return replica.state() == State.RESTARTING || isLooping(replica, since)
        ? Optional.of("keeps crashing")
        : failingCheck(replica).map(FailingCheck::what);
  }

  /** For a replica that is not down: whether it needs no more watching. */
  boolean hasRecovered(Replica replica) {
    return replica.state() == State.STOPPED
        || (replica.failing() == null && replica.uptime(now).compareTo(STABLE) > 0);
  }

  private static Optional<Crashes> crashesBegunIn(Replica replica, Instant since, Instant until) {
    return Crashes.of(replica, since)
        .filter(crashes -> !crashes.first().isAfter(until))
        .filter(
            crashes ->
                !crashes.areRepeated()
                    || crashes
                            .period()
                            .compareTo(
                                Collections.max(List.of(RECENT, Duration.between(since, until))))
                        <= 0);
  }

  private boolean isLooping(Replica replica, Instant since) {
    return Crashes.of(replica, since)
        .filter(each -> each.areLoop(replica, now, settle))
        .isPresent();
  }

  private static Optional<FailingCheck> failingCheck(Replica replica) {
    return Optional.ofNullable(replica.failing()).filter(FailingCheck::conclusive);
  }
}
