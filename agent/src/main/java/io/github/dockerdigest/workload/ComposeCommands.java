package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Subprocess;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Inspection;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs Compose for one service, and repairs an interrupted replacement. */
final class ComposeCommands {
  private static final Pattern TEMPORARY_NAME = Pattern.compile("[0-9a-f]{12}_(.+)");
  private static final Pattern ENGINE_ERROR = Pattern.compile("Error response from daemon: (.*)");
  private static final Duration MARGIN = Duration.ofSeconds(60);
  private static final Duration INTERVAL = Duration.ofMillis(100);

  private final Containers containers;
  private final ComposeProgram compose;
  private final ComposeNotes notes;
  private final ComposeService service;
  private final HealthCheck health;
  private final Set<String> passed = new HashSet<>();

  ComposeCommands(
      Containers containers, ComposeProgram compose, ComposeNotes notes, HealthCheck health) {
    this.containers = containers;
    this.compose = compose.with(notes.shell());
    this.notes = notes;
    this.service = notes.service();
    this.health = health;
  }

  /** The name that Compose gives the replacement of {@code old} until {@code name} is free. */
  static String temporaryName(Inspection old, String name) {
    return old.id().substring(0, 12) + "_" + name;
  }

  /**
   * Lists the service's containers, one for each replica, after finishing or undoing an interrupted
   * replacement. Compose creates a replacement under a temporary name, stops and removes the old
   * container, and renames the replacement. It may have been killed at any of these steps.
   */
  List<Inspection> repairAndList() {
    if (notes.isDeployedByCompose() || !notes.hooks().isEmpty()) {
      ComposeProgram.awaitExit(notes.runId(), deadline());
    }
    List<Inspection> replicas = service.replicas(containers);
    boolean repaired = false;
    for (Inspection container : replicas) {
      Matcher temporary = TEMPORARY_NAME.matcher(container.name());
      if (temporary.matches() && !notes.isOld(container) && !notes.hadName(container.name())) {
        finishOrUndo(container, container.name().substring(0, 12), temporary.group(1));
        repaired = true;
      }
    }
    return repaired ? service.replicas(containers) : replicas;
  }

  /** Reads the service again, as its files may have been edited since the plan. */
  ComposeModel readFiles() {
    return ComposeModel.read(compose.withEmptyCache(), service);
  }

  void up(boolean recreate) {
    run(service.up(notes.replicaCount(), recreate, notes.workload().running()));
  }

  /** Creates the services that an edit has added to {@code depends_on}, and waits for them. */
  void startNewDependencies(ComposeEdit edit) {
    List<String> up = List.of("up", "--detach", "--no-recreate", "--no-build", "--pull=never");
    if (!edit.newServices().isEmpty()) {
      run(ComposeModel.join(up, List.of("--wait", "--"), edit.newServices()));
    }
    for (String job : edit.newJobs()) {
      if (service.sibling(job).replicas(containers).isEmpty()) {
        run(ComposeModel.join(up, List.of("--", job)));
      }
      service.sibling(job).replicas(containers).forEach(health::awaitJob);
    }
  }

  /** For a container that has passed the {@link HealthCheck} under its temporary name. */
  void markHealthy(Inspection container) {
    passed.add(container.id());
  }

  /** Returns false if Compose could not stop the service. */
  boolean stop() {
    List<String> stop = ComposeModel.join(notes.options(), List.of("stop", "--", service.name()));
    return compose.change(service, stop, notes.runId(), deadline()).status() == 0;
  }

  /** Skips the containers that have passed the health check already. */
  void awaitHealthy(Predicate<Inspection> included) {
    List<Inspection> replicas = service.replicas(containers);
    if (replicas.size() < notes.replicaCount()) {
      throw new Removed("a container of " + service);
    }
    if (notes.workload().running()) {
      Threads.forEach(
          replicas.stream().filter(included).filter(each -> passed.add(each.id())).toList(),
          replicas.size(),
          health::await);
    }
  }

  private void run(List<String> arguments) {
    Subprocess.Result result =
        compose.change(
            service, ComposeModel.join(notes.options(), arguments), notes.runId(), deadline());
    if (result.status() != 0) {
      throw failureOf(result);
    }
  }

  private void finishOrUndo(Inspection replacement, String replacedId, String name) {
    // The engine continues a removal even if its client was killed.
    deadline()
        .await(
            INTERVAL,
            () ->
                containers
                    .find(replacedId)
                    .filter(old -> old.state().equals("removing"))
                    .isEmpty());
    if (containers.find(replacedId).isPresent()) {
      containers.removeWithOwnVolumes(replacement);
    } else {
      containers.rename(replacement, name);
    }
  }

  /**
   * The failure is attributed to the image if the container could not start, or if a hook failed.
   */
  private AgentException failureOf(Subprocess.Result result) {
    List<Inspection> created =
        service.replicas(containers).stream().filter(each -> !notes.isOld(each)).toList();
    if (result.stderr().matches("(?is).*(no such (container|image)|network \\S+ not found).*")) {
      return new Removed("a container, image or network of " + service);
    }
    for (Inspection container : created) {
      String error = Json.text(container.json().at("/State/Error"));
      if (!error.isEmpty()) {
        return health.failure(container, "could not start: " + Text.printable(error));
      }
    }
    Matcher engineError = ENGINE_ERROR.matcher(result.stderr());
    String reason = engineError.find() ? Text.printable(engineError.group(1)) : "";
    if (Unhealthy.isMissingCommand(reason)) {
      return new Unhealthy("the image has no command to run", List.of());
    }
    if (!created.isEmpty() && result.stderr().contains("hook exited with status")) {
      return health.failure(created.get(0), "failed its post_start hook");
    }
    if (!created.isEmpty() && result.stderr().matches("(?s).*pre_start\\S* exited with.*")) {
      return health.failure(created.get(0), "failed its pre_start hook");
    }
    return new AgentException(
        ErrorCode.COMPOSE_FAILED,
        "Compose could not recreate %s: %s"
            .formatted(
                service,
                reason.isEmpty()
                    ? "it ended with status %d; `docker compose up --detach` in %s shows why"
                        .formatted(result.status(), Text.printable(service.directory()))
                    : reason));
  }

  private Deadline deadline() {
    return Deadline.after(notes.stopTimeout().plus(health.policy().healthTimeout()).plus(MARGIN));
  }
}
