package io.github.dockerdigest.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.Artifact;
import io.github.dockerdigest.lab.Lab;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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

  /** Shortens the swarm's own waits. If an option is given twice, the later one applies. */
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
        .until(() -> tasks(name).filter(task -> task.contains("state=running")).count() == wanted);
  }

  final void setAvailability(String availability) {
    String node = engine.get("/nodes").at("/0/ID").asText();
    engine.docker("node", "update", "--availability=" + availability, node);
  }

  final void awaitTask(String words) {
    Lab.await(words).until(() -> tasks("web").anyMatch(task -> task.contains(words)));
  }

  /** Asks the API, as polling with the docker command would keep a processor busy. */
  private Stream<String> tasks(String service) {
    return Json.elements(engine.get("/tasks?filters=" + filter("service", service))).stream()
        .map(
            task ->
                "desired=%s state=%s %s"
                    .formatted(
                        task.path("DesiredState").asText(),
                        task.at("/Status/State").asText(),
                        task.at("/Status/Err").asText()));
  }

  private static String filter(String key, String value) {
    return URLEncoder.encode(Json.string(Map.of(key, List.of(value))), UTF_8);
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
    String filter = filter("label", "com.docker.swarm.service.name=" + service);
    return Json.elements(engine.get("/containers/json?filters=" + filter)).stream()
        .map(container -> container.path("Id").asText())
        .sorted()
        .toList();
  }

  final List<String> versionsOf(String service) {
    return containersOf(service).stream().map(engine::versionServedBy).toList();
  }
}
