package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.engine.Swarm;
import io.github.dockerdigest.engine.Task;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The health check of a swarm service. The swarm's own update status is not enough: it ignores
 * tasks that fail after the monitor period, and waits forever for a task that never starts.
 */
final class SwarmWatch {
  private static final Duration INTERVAL = Duration.ofMillis(200);
  private static final Duration ROLLBACK_WAIT = Duration.ofSeconds(3);
  private static final Duration PULL_TIMEOUT = Duration.ofMinutes(10);
  private static final int LOG_LINES = 20;

  private final Swarm swarm;
  private final SwarmNotes notes;
  private final String id;
  private final String image;
  private final HealthCheck health;
  private final UpdatePolicy policy;

  /** The pending probe by task id; empty once the task has passed its probe, or if it has none. */
  private final Map<String, Optional<HealthCheck.Checks>> probes = new HashMap<>();

  private final Set<String> diedEarlier;

  /** Create it before changing the service's spec, so that it can ignore earlier failures. */
  SwarmWatch(Swarm swarm, SwarmNotes notes, String image, HealthCheck health) {
    this.swarm = swarm;
    this.notes = notes;
    this.id = notes.id();
    this.image = image;
    this.health = health;
    this.policy = health.policy();
    this.diedEarlier =
        swarm.find(id).stream()
            .flatMap(service -> swarm.tasks(service).stream())
            .filter(Task::died)
            .map(Task::id)
            .collect(Collectors.toSet());
  }

  /** Returns once every task has run the image for the settle time. */
  void awaitCompletion() {
    long mostRunning = -1;
    Deadline pull = Deadline.after(PULL_TIMEOUT);
    Deadline progress = pull;
    Deadline settled = Deadline.after(policy.settle());
    while (true) {
      Service service = swarm.find(id).orElseThrow(notes::removed);
      if (health.requiresNothing() && service.image().equals(image)) {
        return;
      }
      List<Task> tasks = swarm.tasks(service);
      requireNoFailure(service, tasks);
      List<Task> desired = tasks.stream().filter(Task::desired).toList();
      long running =
          desired.stream().filter(task -> hasTargetImage(task) && task.running()).count();
      // The deadline restarts with each further running task, so it scales with the service.
      if (running > mostRunning) {
        mostRunning = running;
        pull = Deadline.after(PULL_TIMEOUT);
        progress = progressDeadline(service);
      } else if (!pull.passed()
          && desired.stream().anyMatch(task -> task.state().equals("preparing"))) {
        progress = progressDeadline(service);
      }
      // count() polls every task's probe, whereas noneMatch() would stop at the first pending one.
      boolean probed =
          desired.stream()
                  .filter(task -> hasTargetImage(task) && task.running())
                  .filter(this::awaitsProbe)
                  .count()
              == 0;
      if (running < desired.size() || running < service.replicas()) {
        settled = Deadline.after(policy.settle());
      } else if (probed && !service.isUpdating() && (settled.passed() || desired.isEmpty())) {
        return;
      }
      if (progress.passed()) {
        throw stalled(service, service + " made no progress for " + progress, tasks);
      }
      progress.sleep(INTERVAL);
    }
  }

  /** Throws if the task has not passed its probe in time. */
  private boolean awaitsProbe(Task task) {
    Optional<HealthCheck.Checks> pending =
        probes
            .computeIfAbsent(task.id(), id -> health.probeOf(task))
            .filter(checks -> !checks.pollProbe());
    probes.put(task.id(), pending);
    return pending.isPresent();
  }

  private Deadline progressDeadline(Service service) {
    return Deadline.after(
        service.pace().plus(policy.healthTimeout(notes.timeToUnhealthy())).plus(policy.settle()));
  }

  private void requireNoFailure(Service service, List<Task> tasks) {
    if (!service.image().equals(image)) {
      throw service.updateState().startsWith("rollback")
          ? failure("the swarm undid the update of " + service, tasks)
          : SwarmNotes.superseded(service);
    }
    if (service.updateState().endsWith("paused")) {
      throw failure("the swarm paused the update of " + service, tasks);
    }
    long failed =
        tasks.stream()
            .filter(task -> hasTargetImage(task) && task.died() && !diedEarlier.contains(task.id()))
            .map(Task::slot)
            .distinct()
            .count();
    if (failed > service.failureRatio() * tasks.stream().map(Task::slot).distinct().count()) {
      // If both the swarm and the agent rolled back, the second rollback would restore the bad
      // image.
      Deadline.after(service.rollsBackItself() ? ROLLBACK_WAIT : Duration.ZERO)
          .await(
              INTERVAL,
              () -> swarm.find(id).filter(now -> now.updateState().equals("updating")).isEmpty());
      throw failure(service + " did not stay up", tasks);
    }
  }

  /** If the swarm never started the task, the image is not the cause. */
  private AgentException stalled(Service service, String what, List<Task> tasks) {
    Optional<Task> failedTask = failedTask(tasks);
    return failedTask.isPresent() && !failedTask.get().isWaiting()
        ? failure(what, tasks)
        : new AgentException(
            ErrorCode.TASK_NOT_STARTED,
            "%s%s; see `docker node ls` and `docker service ps --no-trunc %s`"
                .formatted(what, failedTask.map(SwarmWatch::describe).orElse(""), service.name()));
  }

  private AgentException failure(String what, List<Task> tasks) {
    Optional<Task> failedTask = failedTask(tasks);
    String message = what + failedTask.map(SwarmWatch::describe).orElse("");
    return failedTask.filter(Task::lostItsContainer).isPresent()
        ? new AgentException(
            ErrorCode.REMOVED_DURING_UPDATE, message + ", as its container was removed; run again")
        : new Unhealthy(
            message, failedTask.map(task -> swarm.lastLogLines(task, LOG_LINES)).orElse(List.of()));
  }

  private Optional<Task> failedTask(List<Task> tasks) {
    return tasks.stream()
        .filter(task -> hasTargetImage(task) && !task.running() && (task.desired() || task.died()))
        .max(Comparator.comparing(Task::died).thenComparing(Task::createdAt));
  }

  private static String describe(Task task) {
    String state =
        switch (task.state()) {
          case "failed" -> "failed";
          case "rejected" -> "was rejected";
          case "complete" -> "exited with status 0";
          case "starting" -> "did not become healthy";
          default -> "is " + task.state();
        };
    return ": task "
        + task.id()
        + " "
        + state
        + (task.error().isEmpty() ? "" : " (" + task.error() + ")");
  }

  private boolean hasTargetImage(Task task) {
    return task.image().equals(image);
  }
}
