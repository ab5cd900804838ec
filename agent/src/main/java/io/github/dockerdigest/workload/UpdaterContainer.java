package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.plan.Workload;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * The one-off container (the updater) that updates the container in which the agent itself runs. It
 * has the agent's current image, settings and mounts, and the engine restarts it until it removes
 * itself.
 */
public final class UpdaterContainer {
  public static final String OPTION = "--self-update";

  private static final Duration EXEC_TIMEOUT = Duration.ofSeconds(20);
  private static final Duration INTERVAL = Duration.ofMillis(100);

  private final Engine engine;
  private final HostImages images;

  UpdaterContainer(Engine engine, HostImages images) {
    this.engine = engine;
    this.images = images;
  }

  /** Whether one of the workloads is the container that this process runs in. */
  public boolean isNeededFor(Update update) {
    return own().flatMap(own -> workloadOf(own, update)).isPresent();
  }

  public boolean isNeededFor(ImagePlan plan) {
    return own()
        .filter(own -> plan.containersDue().stream().anyMatch(each -> each.id().equals(own.id())))
        .isPresent();
  }

  /** Whether this process runs in the updater of this update. */
  public boolean isRunning(Update update) {
    return update.workloads().stream().anyMatch(this::updates);
  }

  /** Whether this process runs in the updater of this workload. */
  public boolean updates(Workload workload) {
    return own().filter(own -> TempNames.updater(workload.name()).equals(own.name())).isPresent();
  }

  /**
   * Throws if an updater could not read the update's stored progress at {@code journal}, or could
   * not replace the container.
   */
  public void requirePossible(Path journal) {
    Inspection own = own().orElseThrow();
    if (!own.container().label("com.docker.swarm.task.id").isEmpty()) {
      throw Refusals.of(
          own,
          "it is this agent's own task",
          "label its service docker-digest.enable=false, and use `docker service update`");
    }
    if (Mount.of(own).stream()
        .noneMatch(
            each -> each.isPersistent() && each.contains(journal.toAbsolutePath().toString()))) {
      throw Refusals.of(
          own,
          "it is this agent's own, and would lose its state",
          "mount a volume at the state-dir");
    }
  }

  /** Starts the updater unless it runs, and returns its name. */
  public String start(Update update) {
    Inspection own = own().orElseThrow();
    Workload workload = workloadOf(own, update).orElseThrow();
    ContainerFactory factory = new ContainerFactory(engine, images);
    ContainerTemplate template =
        HookContainer.templateOf(factory.templateOf(own), own, workload)
            .with(request -> configure(request, own));
    String name = TempNames.updater(workload.name());
    // An updater that a user has stopped may have an old image and old settings.
    engine
        .containers()
        .named(name)
        .filter(each -> each.state().equals("exited"))
        .ifPresent(engine.containers()::remove);
    Inspection updater = factory.create(name, template);
    engine.containers().start(updater);
    return updater.name();
  }

  /** Lets a command in {@code docker exec} print its report before the agent's container stops. */
  public void awaitCommands() {
    String agent = TempNames.original(own().orElseThrow().name());
    Deadline.after(EXEC_TIMEOUT)
        .await(
            INTERVAL,
            () ->
                engine
                    .containers()
                    .named(agent)
                    .filter(each -> !each.json().path("ExecIDs").isEmpty())
                    .isEmpty());
  }

  /** Ends this process, if it runs in an updater. */
  public void removeItself() {
    own()
        .filter(own -> TempNames.isUpdater(own.name()))
        .ifPresent(engine.containers()::removeWithOwnVolumes);
  }

  private static void configure(ObjectNode request, Inspection own) {
    request.put("Image", own.container().imageId().toString());
    ArrayNode command = request.putArray("Entrypoint").add(Json.text(own.json().path("Path")));
    Json.strings(own.json().path("Args")).forEach(command::add);
    command.add(OPTION);
    ObjectNode host = request.withObjectProperty("HostConfig");
    host.putObject("RestartPolicy").put("Name", "always");
    // The update may also replace a container whose namespaces the agent shares.
    CreateRequest.NAMESPACE_SETTINGS.stream()
        .filter(setting -> Dependants.joined(host.path(setting)).isPresent())
        .forEach(host::remove);
  }

  private static Optional<Workload> workloadOf(Inspection own, Update update) {
    return update.workloads().stream()
        .filter(each -> !TempNames.updater(each.name()).equals(own.name()))
        .filter(
            each ->
                switch (each.kind()) {
                  case CONTAINER, SYSTEMD -> each.name().equals(TempNames.original(own.name()));
                  case COMPOSE -> new ComposeNotes(each).service().includes(own.container());
                  case SWARM ->
                      each.name().equals(own.container().label("com.docker.swarm.service.name"));
                })
        .findFirst();
  }

  private Optional<Inspection> own() {
    return new OwnContainer(engine).find();
  }
}
