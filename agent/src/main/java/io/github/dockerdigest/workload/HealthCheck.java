package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineRefusal;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.engine.Task;
import io.github.dockerdigest.inventory.HealthCheckConfig;
import io.github.dockerdigest.plan.Gate;
import io.github.dockerdigest.spec.Probe;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a {@link Gate}: decides whether a container that an update has just started is healthy. It
 * uses the container's {@code HEALTHCHECK} and the user's {@link Probe}. The "settle time" is how
 * long a container with neither must stay up.
 */
final class HealthCheck {
  private static final Logger LOG = LoggerFactory.getLogger(HealthCheck.class);
  private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(50);
  private static final Duration LONGEST_INTERVAL = Duration.ofMillis(400);

  /** The pause between the agent's own runs of a check, and before the first. */
  private static final Duration OWN_INTERVAL = Duration.ofSeconds(1);

  private static final Duration JOB_TIMEOUT = Duration.ofHours(6);
  private static final int LOG_LINES = 20;

  private final Containers containers;
  private final Prober prober;
  private final UpdatePolicy policy;
  private final Gate.Health required;
  private final @Nullable Probe probe;

  /** {@code restoring} is true if the workload is going back to what it ran before the update. */
  HealthCheck(Engine engine, UpdatePolicy policy, Gate gate, boolean restoring) {
    this.containers = engine.containers();
    this.prober = new Prober(engine);
    this.policy = policy;
    this.required = gate.required(restoring);
    this.probe = required == Gate.Health.HEALTHY ? gate.probe() : null;
  }

  UpdatePolicy policy() {
    return policy;
  }

  /** True for a workload that kept crashing before the update, and so cannot fail it. */
  boolean requiresNothing() {
    return required == Gate.Health.DOWN;
  }

  /**
   * Waits until the container's health check and probe pass or, if it has neither, until it has run
   * for the settle time.
   */
  void await(Inspection started) {
    if (requiresNothing()) {
      return;
    }
    Inspection first = inspect(started);
    Checks checks = new Checks(first, required == Gate.Health.HEALTHY && !first.health().isEmpty());
    Deadline settled = Deadline.after(policy.settle());
    Duration interval = SHORTEST_INTERVAL;
    for (Inspection now = first; ; now = inspect(started)) {
      requireUp(first, now);
      if (checks.havePassed(now) && (checks.anyCheckRan() || settled.passed())) {
        checks.warnIfProbeCouldNotRun();
        return;
      }
      if (!checks.runDue(now)) {
        (settled.passed() ? Deadline.after(interval) : settled).sleep(interval);
        interval = Collections.min(List.of(interval.multipliedBy(2), LONGEST_INTERVAL));
      }
    }
  }

  /** Waits for the settle time, in which the container must stay up. */
  void awaitSettled(Inspection container) {
    Inspection first = inspect(container);
    Deadline settled = Deadline.after(policy.settle());
    settled.await(
        LONGEST_INTERVAL,
        () -> {
          requireUp(first, inspect(container));
          return false;
        });
  }

  /**
   * Starts a one-shot container, such as a migration, unless an interrupted run has done so. Waits
   * until it exits, and throws unless its status is 0.
   */
  void awaitJob(Inspection job) {
    boolean resumed = !job.state().equals("created");
    if (!resumed) {
      try {
        containers.start(job);
      } catch (EngineRefusal refusal) {
        throw refusal.isForRemovedObject()
            ? refusal
            : failure(job, "could not start: " + refusal.reason());
      }
    }
    Deadline deadline = Deadline.after(JOB_TIMEOUT);
    if (!deadline.await(LONGEST_INTERVAL, () -> !inspect(job).running())) {
      throw failure(inspect(job), "did not complete within " + deadline);
    }
    Inspection ended = inspect(job);
    if (ended.wasInterrupted(resumed)) {
      throw new AgentException(
          ErrorCode.UPDATE_INTERRUPTED, job + " was stopped before it completed");
    }
    if (ended.exitCode() != 0) {
      throw failure(ended, "exited with status " + ended.exitCode());
    }
  }

  /**
   * The probe of a swarm task; the swarm itself waits for the health check. Empty if no probe is
   * set, or if the task runs on another node.
   */
  Optional<Checks> probeOf(Task task) {
    return probe == null
        ? Optional.empty()
        : containers.find(task.containerId()).map(container -> new Checks(container, false));
  }

  Unhealthy failure(Inspection container, String what) {
    return new Unhealthy(container + " " + what, lastOutput(containers, container));
  }

  /** The end of the container's log, and the last output of a health check that is failing. */
  static List<String> lastOutput(Containers containers, Inspection container) {
    Stream<String> answer =
        Json.elements(container.json().at("/State/Health/Log")).stream()
            .reduce((older, newer) -> newer)
            .filter(last -> last.path("ExitCode").asInt() != 0)
            .map(
                last ->
                    "health check: exit status %d: %s"
                        .formatted(
                            last.path("ExitCode").asInt(),
                            Text.printable(Json.text(last.path("Output")))))
            .stream();
    return Stream.concat(containers.lastLogLines(container, LOG_LINES).stream(), answer).toList();
  }

  private Inspection inspect(Inspection container) {
    return containers
        .find(container.id())
        .orElseThrow(() -> new Unhealthy(container + " exited, and was removed", List.of()));
  }

  private void requireUp(Inspection first, Inspection now) {
    if (!now.state().equals("running")) {
      throw failure(
          now,
          now.json().at("/State/OOMKilled").asBoolean()
              ? "was killed for lack of memory"
              : "exited with status " + now.exitCode());
    }
    if (!now.startedAt().equals(first.startedAt())) {
      throw failure(now, "exited, and was started again");
    }
  }

  /** The results so far of one container's health check and probe. */
  final class Checks {
    private final Inspection container;
    private final boolean hasCheck;
    private final HealthCheckConfig config;
    private final Deadline deadline;
    private Deadline nextCheck;
    private Deadline nextProbe = Deadline.after(Duration.ZERO);
    private ProbeResult checked = ProbeResult.unknown("");
    private @Nullable ProbeResult probed;

    private Checks(Inspection container, boolean hasCheck) {
      this.container = container;
      this.hasCheck = hasCheck;
      this.config = container.healthCheck();
      Duration timeout = policy.healthTimeout(config.timeToUnhealthy());
      this.deadline = Deadline.after(timeout);
      this.nextCheck = Deadline.after(Collections.min(List.of(OWN_INTERVAL, timeout.dividedBy(2))));
    }

    /**
     * Runs the probe if its interval has passed. True if it has succeeded, or cannot be run at all.
     */
    boolean pollProbe() {
      runDue(container);
      boolean passed = havePassed(container);
      if (passed) {
        warnIfProbeCouldNotRun();
      }
      return passed;
    }

    /** Throws once the health check or the probe can no longer pass. */
    private boolean havePassed(Inspection now) {
      if (hasCheck && now.health().equals("unhealthy")) {
        throw failure(now, "failed its health check");
      }
      if (checkIsPending(now) && deadline.passed()) {
        throw failed(
            now, "did not become healthy within " + deadline, checked.lines("health check"));
      }
      if (probed != null && probed.hasFailed() && deadline.passed()) {
        throw failed(
            now,
            "did not pass its probe within %s (%s)".formatted(deadline, probed.summary()),
            probed.lines("probe"));
      }
      return !checkIsPending(now) && (probe == null || (probed != null && !probed.hasFailed()));
    }

    private boolean anyCheckRan() {
      return hasCheck || ProbeResult.PASSED.equals(probed);
    }

    /**
     * Runs the health check or the probe if its interval has passed, and returns whether it did.
     * The agent runs the health check's command itself, as the engine may not do so for minutes.
     */
    private boolean runDue(Inspection now) {
      if (checkIsPending(now)
          && config.isSafeToRunEarly()
          && config.interval().compareTo(OWN_INTERVAL) > 0
          && nextCheck.passed()) {
        List<String> command = config.command(Json.strings(now.json().at("/Config/Shell")));
        checked =
            prober.exec(
                now,
                command,
                Collections.min(
                    List.of(config.timeout(), deadline.remaining().plus(OWN_INTERVAL))));
        nextCheck = Deadline.after(OWN_INTERVAL);
        return true;
      }
      if (probe != null && !ProbeResult.PASSED.equals(probed) && nextProbe.passed()) {
        probed = prober.run(probe, now);
        nextProbe = Deadline.after(probe instanceof Probe.Exec ? OWN_INTERVAL : LONGEST_INTERVAL);
        return true;
      }
      return false;
    }

    private boolean checkIsPending(Inspection now) {
      return hasCheck && !now.health().equals("healthy") && !checked.equals(ProbeResult.PASSED);
    }

    private void warnIfProbeCouldNotRun() {
      if (probed != null && probed.kind() == ProbeResult.Kind.UNKNOWN) {
        LOG.warn("could not probe {}: {}", container, probed.summary());
      }
    }

    private Unhealthy failed(Inspection now, String what, List<String> answer) {
      return new Unhealthy(
          now + " " + what,
          Stream.concat(lastOutput(containers, now).stream(), answer.stream()).toList());
    }
  }
}
