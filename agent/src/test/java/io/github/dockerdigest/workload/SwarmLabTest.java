package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.lab.Artifact;
import io.github.dockerdigest.lab.Lab;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** A swarm of one node, with a service web. */
abstract class SwarmLabTest extends DriverLabTest {
  static final String UPDATE = "POST /services/.*/update.*";

  @Override
  String[] syncArguments() {
    return new String[] {"sync", "--service", "web"};
  }

  @Override
  String served() {
    return versionsOf("web").stream().distinct().collect(Collectors.joining(" and "));
  }

  @Override
  List<String> instances() {
    return containersOf("web");
  }

  /** The swarm's own waits are cut short, and the later of two options wins. */
  final void create(String name, String image, String... options) {
    engine.joinSwarm();
    List<String> command =
        new ArrayList<>(
            List.of("service", "create", "--detach", "--name=" + name, "--stop-grace-period=1s"));
    if (!List.of(options).contains("--mode=replicated-job")) {
      command.addAll(List.of("--update-monitor=500ms", "--rollback-monitor=500ms"));
    }
    command.addAll(List.of(options));
    command.add(image);
    engine.docker(command.toArray(String[]::new));
    JsonNode mode = spec(name).path("Mode");
    int wanted = mode.has("Global") ? 1 : mode.at("/Replicated/Replicas").asInt();
    Lab.await(name + " runs")
        .until(
            () ->
                engine
                        .docker("service", "ps", "--format={{.CurrentState}}", name)
                        .lines()
                        .filter(state -> state.startsWith("Running"))
                        .count()
                    == wanted);
  }

  final void setAvailability(String availability) {
    String node = engine.get("/nodes").at("/0/ID").asText();
    engine.docker("node", "update", "--availability=" + availability, node);
  }

  final void awaitTask(String words) {
    String format = "--format={{.DesiredState}} {{.CurrentState}} {{.Error}}";
    Lab.await(words)
        .until(() -> engine.docker("service", "ps", "--no-trunc", format, "web").contains(words));
  }

  /** With start-first, the swarm calls an update complete while they are still stopping. */
  final void awaitOldTasksGone(int replicas) {
    Lab.await("the old tasks have stopped").until(() -> instances().size() == replicas);
  }

  final JsonNode spec(String service) {
    return engine.get("/services/" + service).path("Spec");
  }

  final String image(String service) {
    return spec(service).at("/TaskTemplate/ContainerSpec/Image").asText();
  }

  final String pinned(Artifact artifact) {
    return app.latest() + "@" + artifact.digest();
  }

  final List<String> containersOf(String service) {
    return engine
        .docker("ps", "--quiet", "--filter=label=com.docker.swarm.service.name=" + service)
        .lines()
        .sorted()
        .toList();
  }

  final List<String> versionsOf(String service) {
    return containersOf(service).stream().map(engine::versionServedBy).toList();
  }
}
