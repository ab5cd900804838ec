package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineRefusal;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.plan.HookResult;
import io.github.dockerdigest.plan.UpdateHooks;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.spec.Hook;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The one-off container in which a {@code run} hook executes the user's command, such as a
 * migration. It has the workload's environment, networks and volumes, and nothing that would bring
 * it the workload's traffic.
 *
 * @param index the hook's index in {@code hooks}
 */
record HookContainer(Engine engine, HostImages images, UpdateHooks hooks, int index) {

  private static final Duration INTERVAL = Duration.ofMillis(100);
  private static final int LOG_LINES = 20;

  static ContainerTemplate templateOf(
      ContainerTemplate own, Inspection container, Workload workload) {
    ObjectNode request = own.request().deepCopy();
    request.remove(
        List.of(
            "Labels",
            "ExposedPorts",
            "Hostname",
            "MacAddress",
            "Cmd",
            "Tty",
            "OpenStdin",
            "StdinOnce",
            "AttachStdin"));
    request.putObject("Healthcheck").putArray("Test").add("NONE");
    ObjectNode host = request.withObjectProperty("HostConfig");
    host.remove(
        List.of(
            "PortBindings", "PublishAllPorts", "RestartPolicy", "AutoRemove", "ContainerIDFile"));
    host.putObject("LogConfig").put("Type", "json-file");
    request
        .at(Endpoints.IN_REQUEST)
        .forEach(endpoint -> ((ObjectNode) endpoint).retain("Links", "DriverOpts"));
    // A unit's anonymous volumes are removed when it stops.
    List<String> gone =
        Mount.of(container).stream()
            .filter(
                each ->
                    workload.kind() == Workload.Kind.SYSTEMD
                        && each.isAnonymous()
                        && !VolumeMounts.isNamed(container.json(), each))
            .map(Mount::source)
            .toList();
    ArrayNode mounts = request.arrayNode();
    Json.elements(own.mounts()).stream()
        .filter(each -> !gone.contains(Json.text(each.path("Name"))))
        .forEach(mounts::add);
    return new ContainerTemplate(request, mounts, own.networks());
  }

  HookResult run() {
    Hook hook = hooks.get(index);
    ContainerTemplate template =
        ContainerTemplate.readFrom(workload().notes().deepCopy().path(Workload.ONE_OFF))
            .orElseThrow(() -> new Removed("the container that it takes its settings from"));
    ObjectNode request = template.request().put("Image", hooks.imageFor(workload()));
    hook.command().forEach(request.putArray("Entrypoint")::add);
    hooks
        .variablesOf(hook)
        .forEach((name, value) -> request.withArrayProperty("Env").add(name + "=" + value));
    remove();
    Inspection container = new ContainerFactory(engine, images).create(name(), template);
    try {
      engine.containers().start(container);
    } catch (EngineRefusal refusal) {
      return HookResult.incomplete(index, hook, "could not start: " + refusal.reason(), List.of());
    }
    boolean ended =
        Deadline.after(hook.timeout())
            .await(INTERVAL, () -> find().filter(Inspection::running).isEmpty());
    return ended ? end(false) : HookResult.timedOut(index, hook, stop(container));
  }

  /**
   * Reads the hook's result, and stops its container if that still runs. A container keeps its exit
   * status, so this also works after the agent was killed.
   *
   * @param resumed whether an earlier, interrupted run started the hook
   */
  HookResult end(boolean resumed) {
    Hook hook = hooks.get(index);
    Inspection container = find().orElse(null);
    if (container == null) {
      return HookResult.incomplete(index, hook, "was interrupted", List.of());
    }
    boolean hasExited = !container.running() && container.startedAt().isAfter(Instant.EPOCH);
    return hasExited && !container.wasInterrupted(resumed)
        ? HookResult.exited(index, hook, container.exitCode(), stop(container))
        : HookResult.incomplete(index, hook, "was interrupted", stop(container));
  }

  void remove() {
    find().ifPresent(engine.containers()::removeWithOwnVolumes);
  }

  /** Returns the container's last log lines. */
  private List<String> stop(Inspection container) {
    engine.containers().stop(container);
    return engine.containers().lastLogLines(container, LOG_LINES);
  }

  private Optional<Inspection> find() {
    return engine.containers().named(name());
  }

  private String name() {
    return TempNames.hook(workload().name(), index);
  }

  private Workload workload() {
    return hooks.workloadsOf(hooks.get(index)).get(0);
  }
}
