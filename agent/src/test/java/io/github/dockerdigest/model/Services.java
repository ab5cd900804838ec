package io.github.dockerdigest.model;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.LabEngine;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The model's two containers, as the engine shows them. */
final class Services {
  static final List<String> NAMES = List.of("web", "worker");

  private final LabEngine engine;
  private final Map<String, String> volumes = new HashMap<>();

  /** A reboot deletes a {@code --rm} container's anonymous volumes, so the worker's has a name. */
  Services(LabEngine engine, String image) {
    this.engine = engine;
    engine.run("web", image, "--network=none", "--volume=/data", "--restart=always");
    engine.run("worker", image, "--network=none", "--volume=queue:/data", "--rm", "-eSECOND=1");
    for (String name : NAMES) {
      engine.docker("exec", name, "sh", "-c", "echo " + name + " >/data/owner");
      volumes.put(name, engine.container(name).at("/Mounts/0/Name").asText());
    }
  }

  /** Holds at every moment: each volume exists, and one running container at most can write it. */
  void assertNoneLostOrRunningTwice() {
    List<String> written =
        running()
            .flatMap(container -> Json.elements(container.path("Mounts")).stream())
            .filter(mount -> mount.path("RW").asBoolean())
            .map(mount -> mount.path("Name").asText())
            .toList();
    assertThat(written).as("the volumes of the running containers").doesNotHaveDuplicates();
    assertThat(engine.get("/volumes").findValuesAsText("Name")).containsAll(volumes.values());
  }

  boolean allRun() {
    return runningNames().containsAll(NAMES);
  }

  /** Whether both would keep their volumes through a reboot that removes the worker. */
  boolean haveVolumesHeld() {
    return runningNames().stream().filter(name -> name.contains("-pause-")).count() == NAMES.size();
  }

  /** The one version that all containers read from their own files, beside their data. */
  String served() {
    assertThat(engine.containerNames()).containsExactlyInAnyOrderElementsOf(NAMES);
    assertThat(engine.get("/volumes").path("Volumes")).hasSameSizeAs(NAMES);
    assertThat(engine.container("web").at("/HostConfig/RestartPolicy/Name").asText())
        .isEqualTo("always");
    List<String> answers =
        NAMES.stream()
            .map(name -> engine.docker("exec", name, "cat", "/data/owner", "/version"))
            .toList();
    String version = answers.get(0).replaceFirst(".*\n", "");
    assertThat(answers).containsExactly("web\n" + version, "worker\n" + version);
    return version;
  }

  private List<String> runningNames() {
    return running().map(container -> container.at("/Names/0").asText().substring(1)).toList();
  }

  private Stream<JsonNode> running() {
    return Json.elements(engine.get("/containers/json")).stream();
  }
}
