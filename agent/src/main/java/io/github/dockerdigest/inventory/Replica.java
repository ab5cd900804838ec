package io.github.dockerdigest.inventory;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The recent behaviour of one instance of a workload: a container, a systemd unit's container, or
 * one replica of a swarm service.
 *
 * @param name the container's; for a swarm service, the service's
 * @param restarts how often the engine or systemd has restarted it since someone last started it
 * @param exits oldest first; incomplete if the engine has dropped its events
 * @param failing set while its health check fails, or the probe that the user configured in its
 *     place
 */
public record Replica(
    String name,
    State state,
    Instant startedAt,
    int restarts,
    List<Exit> exits,
    @Nullable FailingCheck failing) {
  /** Whether the replica is running. */
  public enum State {
    RUNNING,
    /** It has exited, and the engine, systemd or the swarm will start it again. */
    RESTARTING,
    STOPPED
  }

  /**
   * A health check or a probe that has failed each time since {@code since}.
   *
   * @param what describes the failure, as the words after the workload's name in a message
   * @param countsFrom the start of the period for which the check must keep failing before the
   *     replica counts as failed; {@code since}, unless {@link Replica#excusing} has moved it
   * @param conclusive false while the health check has retries left
   */
  public record FailingCheck(String what, Instant since, Instant countsFrom, boolean conclusive) {
    public FailingCheck(String what, Instant since, boolean conclusive) {
      this(what, since, since, conclusive);
    }
  }

  public Replica with(@Nullable FailingCheck check) {
    return new Replica(name, state, startedAt, restarts, exits, check);
  }

  /**
   * A copy in which failures between {@code start} and {@code end} do not count against the image,
   * because something that the replica may depend on was restarting then.
   */
  public Replica excusing(Instant start, Instant end) {
    Predicate<Instant> within = time -> !time.isBefore(start) && !time.isAfter(end);
    return new Replica(
        name,
        state,
        startedAt,
        restarts,
        exits.stream()
            .map(
                exit ->
                    exit.cause() == Exit.Cause.PROCESS && exit.isCrash() && within.test(exit.time())
                        ? new Exit(exit.time(), exit.status(), Exit.Cause.DEPENDENCY)
                        : exit)
            .toList(),
        failing != null && within.test(failing.since())
            ? new FailingCheck(failing.what(), failing.since(), end, failing.conclusive())
            : failing);
  }

  public List<Exit> exitsAfter(Instant time) {
    return exits.stream().filter(exit -> exit.time().isAfter(time)).toList();
  }

  /** The exit that left it stopped, if that came after {@code time}. */
  public Optional<Exit> finalExitAfter(Instant time) {
    return exitsAfter(time).stream()
        .filter(any -> state == State.STOPPED)
        .reduce((older, newer) -> newer);
  }

  public Duration uptime(Instant now) {
    return state == State.RUNNING ? Duration.between(startedAt, now) : Duration.ZERO;
  }
}
