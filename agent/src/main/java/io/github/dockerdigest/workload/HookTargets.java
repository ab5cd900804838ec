package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.spec.Hook;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the containers in which a user's hook command is to run, or its program on the host. */
record HookTargets(Containers containers, WorkloadDrivers drivers, Environment environment) {
  private static final String COMPOSE_SERVICE = "com.docker.compose.service=";
  private static final String SWARM_SERVICE = "com.docker.swarm.service.name=";

  /**
   * The running containers in which an {@code exec} hook runs. If the hook's field {@code in} names
   * a container or a service, returns exactly one, or throws.
   */
  List<Inspection> of(Hook hook, List<Workload> workloads) {
    List<Inspection> own = workloads.stream().flatMap(each -> containersOf(each).stream()).toList();
    return hook.in().isEmpty() ? running(own) : List.of(named(hook, own));
  }

  Path program(Hook hook) {
    String name = hook.command().get(0);
    Optional<Path> found =
        name.startsWith("/")
            ? Optional.of(Path.of(name)).filter(Files::isExecutable)
            : environment.program(name);
    return found.orElseThrow(
        () ->
            invalid(
                hook,
                "is not a program on this host; give the absolute path of an executable file"));
  }

  static AgentException invalid(Hook hook, String why) {
    return new AgentException(ErrorCode.INVALID_HOOK, hook + " " + why);
  }

  /** A service of the workload's own project comes first, as in the project's DNS. */
  private Inspection named(Hook hook, List<Inspection> own) {
    Set<String> projects =
        own.stream().map(each -> each.container().composeProject()).collect(Collectors.toSet());
    List<Inspection> found =
        Stream.of(
                containers.withLabels(List.of(COMPOSE_SERVICE + hook.in())).stream()
                    .filter(each -> projects.contains(each.container().composeProject()))
                    .toList(),
                containers.named(hook.in()).stream().toList(),
                containers.withLabels(List.of(SWARM_SERVICE + hook.in())))
            .filter(each -> !each.isEmpty())
            .findFirst()
            .orElse(List.of());
    return running(found).stream()
        .findFirst()
        .orElseThrow(
            () ->
                invalid(
                    hook,
                    "is to run in %s, but no container or service of that name is running; start it, or correct `in`"
                        .formatted(Text.quoted(hook.in()))));
  }

  private List<Inspection> containersOf(Workload workload) {
    return workload.kind() == Workload.Kind.SWARM
        ? containers.withLabels(List.of(SWARM_SERVICE + workload.name()))
        : drivers.containersOf(workload);
  }

  private static List<Inspection> running(List<Inspection> containers) {
    return containers.stream().filter(each -> each.state().equals("running")).toList();
  }
}
