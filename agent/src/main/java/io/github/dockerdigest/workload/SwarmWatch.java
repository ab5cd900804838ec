package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.engine.Swarm;
import io.github.dockerdigest.engine.Task;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.state.Safeguards;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The gate for a service. The swarm's own verdict is not enough: it calls an update complete whose
 * tasks die after its monitor period, and waits for ever for one that never starts.
 */
final class SwarmWatch {
  private static final Duration INTERVAL = Duration.ofMillis(200);
  private static final Duration REACTION = Duration.ofSeconds(3);
  private static final Duration PULL = Duration.ofMinutes(10);
  private static final int LOG_LINES = 20;

  private final Swarm swarm;
  private final SwarmNotes notes;
  private final String id;
  private final String image;
  private final Safeguards safeguards;
  private final Set<String> diedEarlier;

  /** To be made before the spec changes. */
  SwarmWatch(Swarm swarm, SwarmNotes notes, String image, Safeguards safeguards) {
    this.swarm = swarm;
    this.notes = notes;
    this.id = notes.id();
    this.image = image;
    this.safeguards = safeguards;
    this.diedEarlier =
        swarm.find(id).stream()
            .flatMap(service -> swarm.tasks(service).stream())
            .filter(Task::died)
            .map(Task::id)
            .collect(Collectors.toSet());
  }

  /** Returns once every task has run the image for the settle time. */
  void toTheEnd() {
    long mostRunning = -1;
    Deadline pull = Deadline.after(PULL);
    Deadline step = pull;
    Deadline settled = Deadline.after(safeguards.settle());
    while (true) {
      Service service = swarm.find(id).orElseThrow(notes::removed);
      List<Task> tasks = swarm.tasks(service);
      requireNoSetback(service, tasks);
      List<Task> wanted = tasks.stream().filter(Task::wanted).toList();
      long running = wanted.stream().filter(task -> isOurs(task) && task.running()).count();
      // Each further task that runs earns more time, so the bound grows with the service.
      if (running > mostRunning) {
        mostRunning = running;
        pull = Deadline.after(PULL);
        step = stepFor(service);
      } else if (!pull.passed()
          && wanted.stream().anyMatch(task -> task.state().equals("preparing"))) {
        step = stepFor(service);
      }
      if (running < wanted.size() || running < service.replicas()) {
        settled = Deadline.after(safeguards.settle());
      } else if (!service.isUpdating() && (settled.passed() || wanted.isEmpty())) {
        return;
      }
      if (step.passed()) {
        throw stalled(service, service + " made no progress for " + step, tasks);
      }
      step.sleep(INTERVAL);
    }
  }

  private Deadline stepFor(Service service) {
    return Deadline.after(
        service.pace().plus(safeguards.healthTimeout()).plus(safeguards.settle()));
  }

  private void requireNoSetback(Service service, List<Task> tasks) {
    if (!service.image().equals(image)) {
      throw service.updateState().startsWith("rollback")
          ? failure("the swarm undid the update of " + service, tasks)
          : SwarmNotes.overruled(service);
    }
    if (service.updateState().endsWith("paused")) {
      throw failure("the swarm paused the update of " + service, tasks);
    }
    long failed =
        tasks.stream()
            .filter(task -> isOurs(task) && task.died() && !diedEarlier.contains(task.id()))
            .map(Task::slot)
            .distinct()
            .count();
    if (failed > service.failureRatio() * tasks.stream().map(Task::slot).distinct().count()) {
      // A rollback of the swarm's own, on top of the agent's, would swap the bad image back in.
      Deadline.after(service.rollsBackItself() ? REACTION : Duration.ZERO)
          .await(
              INTERVAL,
              () -> swarm.find(id).filter(now -> now.updateState().equals("updating")).isEmpty());
      throw failure(service + " did not stay up", tasks);
    }
  }

  /** A task that the swarm never started says nothing about the image. */
  private AgentException stalled(Service service, String what, List<Task> tasks) {
    Optional<Task> culprit = culprit(tasks);
    return culprit.isPresent() && !culprit.get().isWaiting()
        ? failure(what, tasks)
        : new AgentException(
            ErrorKind.CONFIG,
            "%s%s; see `docker node ls` and `docker service ps --no-trunc %s`"
                .formatted(what, culprit.map(SwarmWatch::describe).orElse(""), service.name()));
  }

  /** The kind is not {@code ENGINE}, as that quarantines the image when it happens again. */
  private AgentException failure(String what, List<Task> tasks) {
    Optional<Task> culprit = culprit(tasks);
    String message = what + culprit.map(SwarmWatch::describe).orElse("");
    return culprit.filter(Task::lostItsContainer).isPresent()
        ? new AgentException(
            ErrorKind.CONFIG, message + ", as its container was removed; run again")
        : new Unhealthy(
            message, culprit.map(task -> swarm.lastLogLines(task, LOG_LINES)).orElse(List.of()));
  }

  private Optional<Task> culprit(List<Task> tasks) {
    return tasks.stream()
        .filter(task -> isOurs(task) && !task.running() && (task.wanted() || task.died()))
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

  private boolean isOurs(Task task) {
    return task.image().equals(image);
  }
}
