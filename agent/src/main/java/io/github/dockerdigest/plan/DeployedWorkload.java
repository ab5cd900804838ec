package io.github.dockerdigest.plan;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Digest;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A workload that an update has restarted, as stored for later runs, which check that it stays
 * healthy.
 *
 * @param content the id of its image or, for a swarm service, the digest in its spec; null if
 *     unknown
 * @param since when that update ended
 * @param probationUntil null unless it is on probation. With {@code leftDown}, the probation is
 *     suspended, and begins again once the workload is up
 * @param leftDown whether the update left it failing
 * @param probeFailingSince null unless its probe failed when it was last run
 */
public record DeployedWorkload(
    Workload workload,
    @Nullable Digest content,
    Instant since,
    @Nullable Instant probationUntil,
    boolean leftDown,
    @Nullable Instant probeFailingSince) {
  public DeployedWorkload {
    // Container settings hold secrets, so they are stored only while a crash could remove the
    // container that has them.
    boolean mayFail = probationUntil != null || leftDown;
    if (!workload.hasAutoRemove() || !mayFail) {
      workload = workload.withoutSettings(mayFail && workload.kind() == Workload.Kind.SYSTEMD);
    }
  }

  public String name() {
    return workload.name();
  }

  /** Whether every run checks its health. */
  public boolean isWatched() {
    return probationUntil != null || leftDown;
  }

  public DeployedWorkload withProbeFailingSince(@Nullable Instant time) {
    return new DeployedWorkload(workload, content, since, probationUntil, leftDown, time);
  }

  /** Marks it as down from {@code now}, so that earlier exits no longer count as failures. */
  DeployedWorkload leftDownAt(Instant now) {
    return new DeployedWorkload(workload, content, now, null, true, probeFailingSince);
  }

  /**
   * After an attempt to start it. If it was on probation, that begins again at its full length, and
   * a crash during the attempt counts.
   */
  public DeployedWorkload startedAgain(Instant attempted, Instant ended) {
    return probationUntil == null
        ? leftDownAt(ended)
        : new DeployedWorkload(
            workload,
            content,
            attempted,
            ended.plus(Duration.between(since, probationUntil)),
            false,
            null);
  }

  /** After an attempt to start it that has failed. */
  public DeployedWorkload failedToStart(Instant attempted, Instant ended) {
    return isSuspended()
        ? new DeployedWorkload(
            workload,
            content,
            ended,
            ended.plus(Duration.between(since, requireNonNull(probationUntil))),
            true,
            probeFailingSince)
        : startedAgain(attempted, ended);
  }

  boolean isSuspended() {
    return leftDown && probationUntil != null;
  }

  DeployedWorkload unwatched() {
    return new DeployedWorkload(workload, content, since, null, false, null);
  }
}
