package io.github.dockerdigest.workload;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.WireResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/** A Compose project named shop, with a service web. */
abstract class ComposeLabTest extends DriverLabTest {
  static final String WEB = "shop-web-1";
  static final Path PLUGIN = Path.of("/usr/local/lib/docker/cli-plugins/docker-compose");
  static final String DEBIAN_13 = "compose2.26/usr/libexec/docker/cli-plugins/docker-compose";
  static final String VERSION_DEV = "compose5/bin/docker-compose";

  final Path project = Lab.directory("a, b");
  List<String> context = List.of();
  List<String> program = List.of(PLUGIN.toString());
  final Map<String, String> shell = new HashMap<>();

  /** Through `docker`, each run of Compose takes three processes. */
  @BeforeEach
  final void runComposeDirectly() {
    agent.env("PATH", PLUGIN.getParent().toString());
  }

  @Override
  String[] syncArguments() {
    return new String[] {"sync", "--restart", app.latest()};
  }

  @Override
  String served() {
    return engine.versionServedBy(WEB);
  }

  @Override
  List<String> instances() {
    return Json.elements(engine.get("/containers/json?all=1")).stream()
        .map(each -> each.path("Names") + " " + each.path("Id") + " " + each.path("State"))
        .sorted()
        .toList();
  }

  final void refused(String cause) {
    Ran ran = agent.debug(syncArguments()).exits(1);
    assertThat(ran.image().at("/error/message").asText())
        .contains("will not restart service web of Compose project shop", cause);
    assertThat(ran.output()).doesNotContain("hunter2");
  }

  final void pruneAfterFirst(ScriptedServer proxy, String regex) {
    AtomicBoolean due = new AtomicBoolean(true);
    proxy.on(
        request -> request.line().matches(regex) && due.getAndSet(false),
        request -> {
          WireResponse answer = proxy.forward(request);
          engine.prune(true);
          return answer;
        });
  }

  static TestImage withVolume(TestImage image) {
    return image.with("{'Volumes':{'/data':{}}}");
  }

  /** It has no network, which is most of the cost of starting a container. */
  final void upOneService() {
    app.push(withVolume(app.image("1")));
    up("services: {web: {image: 'APP:latest', network_mode: none}}");
  }

  final void up(String file, String... options) {
    write(file);
    compose(Stream.concat(Stream.of("up", "--detach"), Stream.of(options)).toArray(String[]::new));
  }

  final void write(String file) {
    Lab.write(project.resolve("compose.yaml"), file.replace("APP", app.name()));
  }

  final void compose(String... arguments) {
    List<String> command = new ArrayList<>(program);
    command.addAll(List.of("--project-name=shop", "--file=" + project.resolve("compose.yaml")));
    command.addAll(context);
    command.addAll(List.of(arguments));
    shell.putIfAbsent("DOCKER_HOST", engine.host());
    new Child(command, shell).finish().succeeds();
  }

  final void agentUses(String part) {
    agent.env("PATH", Lab.part(part).getParent().toString());
  }

  final String inWeb(String script) {
    return engine.docker("exec", WEB, "sh", "-c", script);
  }

  final List<String> volumes() {
    return engine.docker("volume", "ls", "--quiet").lines().toList();
  }
}
