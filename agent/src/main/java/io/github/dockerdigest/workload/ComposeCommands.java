package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Subprocess;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Inspection;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Compose's commands for one service, and the repair of a replacement that was cut short. */
final class ComposeCommands {
  private static final Pattern INTERIM_NAME = Pattern.compile("[0-9a-f]{12}_(.+)");
  private static final Pattern ENGINE_ERROR = Pattern.compile("Error response from daemon: (.*)");
  private static final Duration SLACK = Duration.ofSeconds(60);
  private static final Duration INTERVAL = Duration.ofMillis(100);

  private final Containers containers;
  private final ComposeProgram compose;
  private final ComposeNotes notes;
  private final ComposeService service;
  private final HealthCheck gate;

  ComposeCommands(
      Containers containers, ComposeProgram compose, ComposeNotes notes, HealthCheck gate) {
    this.containers = containers;
    this.compose = compose.with(notes.shell());
    this.notes = notes;
    this.service = notes.service();
    this.gate = gate;
  }

  /** What Compose calls the successor of {@code old} until it can take {@code name}. */
  static String interimName(Inspection old, String name) {
    return old.id().substring(0, 12) + "_" + name;
  }

  /**
   * The service's containers, one for each replica. Compose makes a replacement under an interim
   * name, stops and removes the container before it, and renames; it may have died at any step.
   */
  List<Inspection> takeStock() {
    if (notes.copies().isEmpty() || !notes.hooks().isEmpty()) {
      ComposeProgram.awaitExit(notes.mark(), deadline());
    }
    List<Inspection> replicas = service.replicas(containers);
    boolean repaired = false;
    for (Inspection container : replicas) {
      Matcher interim = INTERIM_NAME.matcher(container.name());
      if (interim.matches() && !notes.isOld(container) && !notes.hadName(container.name())) {
        settle(container, container.name().substring(0, 12), interim.group(1));
        repaired = true;
      }
    }
    return repaired ? service.replicas(containers) : replicas;
  }

  void up(boolean recreate) {
    List<String> up = service.up(notes.replicas(), recreate, notes.move().running());
    Subprocess.Result result =
        compose.change(service, ComposeModel.join(notes.options(), up), notes.mark(), deadline());
    if (result.status() != 0) {
      throw explain(result);
    }
  }

  /** False if it failed. */
  boolean stop() {
    List<String> stop = ComposeModel.join(notes.options(), List.of("stop", "--", service.name()));
    return compose.change(service, stop, notes.mark(), deadline()).status() == 0;
  }

  void passGate() {
    List<Inspection> replicas = service.replicas(containers);
    if (replicas.size() < notes.replicas()) {
      throw new Removed("a container of " + service);
    }
    if (notes.move().running()) {
      replicas.forEach(gate::pass);
    }
  }

  private void settle(Inspection replacement, String replacedId, String name) {
    // The engine goes on with a removal whose client has died.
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

  /** The image is to blame where the engine could not start it, or a hook failed in it. */
  private AgentException explain(Subprocess.Result result) {
    List<Inspection> made =
        service.replicas(containers).stream().filter(each -> !notes.isOld(each)).toList();
    if (result.stderr().matches("(?is).*(no such (container|image)|network \\S+ not found).*")) {
      return new Removed("a container, image or network of " + service);
    }
    for (Inspection container : made) {
      String error = Json.text(container.json().at("/State/Error"));
      if (!error.isEmpty()) {
        return gate.failure(container, "could not start: " + Text.printable(error));
      }
    }
    Matcher engineError = ENGINE_ERROR.matcher(result.stderr());
    String reason = engineError.find() ? Text.printable(engineError.group(1)) : "";
    if (Unhealthy.isForWantOfCommand(reason)) {
      return new Unhealthy("the image has no command to run", List.of());
    }
    if (!made.isEmpty() && result.stderr().contains("hook exited with status")) {
      return gate.failure(made.get(0), "failed its post_start hook");
    }
    if (!made.isEmpty() && result.stderr().matches("(?s).*pre_start\\S* exited with.*")) {
      return gate.failure(made.get(0), "failed its pre_start hook");
    }
    return new AgentException(
        ErrorKind.ENGINE,
        "Compose could not recreate %s: %s"
            .formatted(
                service,
                reason.isEmpty()
                    ? "it ended with status %d; `docker compose up --detach` in %s shows why"
                        .formatted(result.status(), Text.printable(service.directory()))
                    : reason));
  }

  private Deadline deadline() {
    return Deadline.after(notes.stopTime().plus(gate.safeguards().healthTimeout()).plus(SLACK));
  }
}
