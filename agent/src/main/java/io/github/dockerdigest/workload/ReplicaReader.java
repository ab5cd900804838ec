package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.ContainerEvents;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.engine.Task;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.inventory.Exit;
import io.github.dockerdigest.inventory.Replica;
import io.github.dockerdigest.inventory.Replica.FailingCheck;
import io.github.dockerdigest.inventory.Replica.State;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.spec.Probe;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads the state, the exits and the health of a workload's containers, units or swarm tasks, from
 * the engine, systemd and the swarm.
 */
public final class ReplicaReader {
  private static final int LOG_LINES = 20;
  private static final Duration AUTO_REMOVAL_DELAY = Duration.ofSeconds(3);

  private final Engine engine;
  private final WorkloadDrivers drivers;

  /**
   * A replica, with its container if this host has one.
   *
   * @param content the id of its image or, in a swarm, the digest in the service's spec; null
   *     without a container
   * @param logLines reads its last output
   */
  public record Found(
      Replica replica,
      Optional<Inspection> container,
      @Nullable Digest content,
      Supplier<List<String>> logLines) {}

  ReplicaReader(Engine engine, WorkloadDrivers drivers) {
    this.engine = engine;
    this.drivers = drivers;
  }

  /** Empty if someone has removed the workload. Exits before {@code since} may be left out. */
  public List<Found> read(Workload workload, Instant since, Instant now) {
    if (workload.kind() == Workload.Kind.SWARM) {
      return engine
          .swarm()
          .find(new SwarmNotes(workload).id())
          .map(this::slotsOf)
          .orElse(List.of());
    }
    List<Inspection> containers = drivers.containersOf(workload);
    if (workload.kind() == Workload.Kind.SYSTEMD) {
      return ofUnit(workload, containers.stream().findFirst(), since, now).stream().toList();
    }
    if (containers.isEmpty() && workload.hasAutoRemove()) {
      return List.of(new Found(removed(workload, since), Optional.empty(), null, List::of));
    }
    // A shell loop around `docker run --rm` makes a new container after each crash.
    boolean byName = workload.hasAutoRemove() && new ContainerNotes(workload).maybeSupervised();
    return containers.stream()
        .map(
            each ->
                new Found(
                    replicaOf(each, byName ? each.name() : each.id(), since),
                    Optional.of(each),
                    each.container().imageId(),
                    () -> HealthCheck.lastOutput(engine.containers(), each)))
        .toList();
  }

  /** A container that is paused or not running cannot be probed. */
  public ProbeResult probe(Probe probe, Optional<Inspection> target) {
    return target
        .filter(container -> container.state().equals("running"))
        .map(container -> new Prober(engine).run(probe, container))
        .orElse(ProbeResult.unknown("it has no running container on this host"));
  }

  /** A program that drains its connections fails its checks while it is being stopped. */
  public boolean isStopping(Inspection container) {
    return engine.eventsOf(container.id(), container.startedAt()).isStopping();
  }

  /** When the engine started, read from its default bridge network; empty without one. */
  public Optional<Instant> engineStart() {
    return engine.networks().engineStart();
  }

  /**
   * For a {@code --rm} container that is gone. If it was removed without an exit event, and well
   * after {@code since}, someone removed it by hand.
   */
  private Replica removed(Workload workload, Instant since) {
    ContainerEvents events = engine.eventsOf(workload.name(), since);
    List<Exit> exits =
        events.exits().isEmpty()
            ? events
                .removedAt()
                .filter(time -> time.isAfter(since.plus(AUTO_REMOVAL_DELAY)))
                .map(time -> Exit.of(time, 0, true))
                .stream()
                .toList()
            : events.exits();
    return new Replica(workload.name(), State.STOPPED, since, 0, exits, null);
  }

  private Replica replicaOf(Inspection container, String idOrName, Instant since) {
    State state =
        container.state().equals("restarting")
            ? State.RESTARTING
            : container.running() ? State.RUNNING : State.STOPPED;
    boolean killedForMemory = container.json().at("/State/OOMKilled").asBoolean();
    boolean hasExited =
        state != State.RUNNING || killedForMemory || container.startedAt().isAfter(since);
    List<Exit> exits =
        new ArrayList<>(hasExited ? engine.eventsOf(idOrName, since).exits() : List.of());
    if (state != State.RUNNING
        && container.finishedAt().isAfter(Instant.EPOCH)
        && exits.stream().noneMatch(exit -> exit.time().isAfter(container.startedAt()))) {
      exits.add(
          killedForMemory
              ? Exit.outOfMemory(container.finishedAt())
              : Exit.of(
                  container.finishedAt(),
                  container.exitCode(),
                  state == State.STOPPED && wasStopped(container)));
    }
    return new Replica(
        container.name(),
        state,
        container.startedAt(),
        container.json().path("RestartCount").asInt(),
        exits,
        failingCheck(container));
  }

  /**
   * Whether someone or a shutdown stopped the container, for an exit whose events the engine has
   * dropped. The exit status does not tell, as a stopped program may end with any status.
   */
  private boolean wasStopped(Inspection container) {
    return Set.of("always", "unless-stopped")
            .contains(Json.text(container.json().at("/HostConfig/RestartPolicy/Name")))
        || container.configFile().path("HasBeenManuallyStopped").asBoolean()
        || engineStart().filter(container.startedAt()::isBefore).isPresent();
  }

  /** The engine keeps only the last five results, so the start of a longer streak is estimated. */
  private static @Nullable FailingCheck failingCheck(Inspection container) {
    JsonNode health = container.json().at("/State/Health");
    List<JsonNode> results = Json.elements(health.path("Log"));
    int streak = health.path("FailingStreak").asInt();
    if (!container.state().equals("running") || streak == 0 || results.isEmpty()) {
      return null;
    }
    int known = Math.min(streak, results.size());
    Instant first =
        Content.creationTime(Json.text(results.get(results.size() - known).path("Start")));
    Instant last = Content.creationTime(Json.text(results.get(results.size() - 1).path("Start")));
    Duration period = Duration.between(first, last).dividedBy(Math.max(1, known - 1));
    return new FailingCheck(
        "fails its health check",
        first.minus(period.multipliedBy((long) streak - known)),
        container.health().equals("unhealthy"));
  }

  private Optional<Found> ofUnit(
      Workload workload, Optional<Inspection> container, Instant since, Instant now) {
    Systemd systemd = drivers.systemd();
    Systemd.Unit unit = systemd.show(SystemdNotes.unitName(workload));
    if (!unit.isLoaded()) {
      return Optional.empty();
    }
    Optional<Replica> own =
        container.filter(any -> !unit.hasEnded()).map(each -> replicaOf(each, each.name(), since));
    Replica replica;
    if (own.isPresent() && (own.get().state() != State.STOPPED || !container.get().attached())) {
      Replica inUnit = own.get();
      replica =
          new Replica(
              inUnit.name(),
              inUnit.state(),
              inUnit.startedAt(),
              Math.max(inUnit.restarts(), unit.restarts()),
              inUnit.exits(),
              inUnit.failing());
    } else {
      List<Exit> exits = new ArrayList<>(engine.eventsOf(workload.name(), since).exits());
      unit.failedExit(now).filter(exit -> !hasExitNear(exits, exit.time())).ifPresent(exits::add);
      if (unit.isInactive()) {
        // It has ended with 0, or by `systemctl stop` or `reset-failed`.
        exits.add(Exit.of(now, 0, true));
      }
      replica =
          new Replica(
              workload.name(),
              unit.isActive() ? State.RESTARTING : State.STOPPED,
              unit.startedAt(now),
              unit.restarts(),
              exits,
              null);
    }
    return Optional.of(
        new Found(
            replica,
            container,
            container.map(each -> each.container().imageId()).orElse(null),
            () ->
                container
                    .map(each -> HealthCheck.lastOutput(engine.containers(), each))
                    .filter(lines -> !lines.isEmpty())
                    .orElseGet(() -> systemd.lastLogLines(unit.name()))));
  }

  private List<Found> slotsOf(Service service) {
    return engine.swarm().tasks(service).stream()
        .filter(task -> task.image().equals(service.image()))
        .sorted(Comparator.comparing(Task::createdAt))
        .collect(Collectors.groupingBy(Task::slot, TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(tasks -> ofSlot(service, tasks))
        .toList();
  }

  /** A task that was rejected, or that has not started, has not run the image. */
  private Found ofSlot(Service service, List<Task> tasks) {
    Task newest = tasks.get(tasks.size() - 1);
    List<Task> ended =
        tasks.stream()
            .filter(task -> task.state().equals("failed") || task.state().equals("complete"))
            .toList();
    State state =
        newest.running() ? State.RUNNING : newest.desired() ? State.RESTARTING : State.STOPPED;
    List<Exit> exits = new ArrayList<>(ended.stream().map(this::exitOf).toList());
    if (state == State.STOPPED && !newest.died()) {
      exits.add(Exit.of(newest.changedAt(), 0, true));
    }
    Task shown = ended.isEmpty() ? newest : ended.get(ended.size() - 1);
    return new Found(
        new Replica(service.name(), state, newest.changedAt(), 0, exits, null),
        newest.running() ? containerOf(newest) : Optional.empty(),
        service.digest().orElse(null),
        () -> engine.swarm().lastLogLines(shown, LOG_LINES));
  }

  /** The swarm kills an unhealthy task itself, so that exit is the task's own failure. */
  private Exit exitOf(Task task) {
    Optional<Inspection> container = containerOf(task);
    if (task.error().contains("unhealthy container")) {
      return new Exit(task.changedAt(), Math.max(1, task.exitCode()), Exit.Cause.PROCESS);
    }
    return container.filter(each -> each.json().at("/State/OOMKilled").asBoolean()).isPresent()
        ? Exit.outOfMemory(task.changedAt())
        : Exit.of(
            task.changedAt(),
            task.exitCode(),
            task.lostItsContainer() || container.filter(this::wasStopped).isPresent());
  }

  private Optional<Inspection> containerOf(Task task) {
    return task.containerId().isEmpty()
        ? Optional.empty()
        : engine.containers().find(task.containerId());
  }

  /** An event comes a moment after the time that the engine or systemd stores. */
  private static boolean hasExitNear(List<Exit> exits, Instant time) {
    return exits.stream()
        .anyMatch(exit -> Duration.between(exit.time(), time).abs().toSeconds() < 2);
  }
}
