package io.github.dockerdigest.workload;

import static org.assertj.core.api.Assertions.assertThat;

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

/** A Compose project named shop, with a service web. */
abstract class ComposeLabTest extends DriverLabTest {
  static final String WEB = "shop-web-1";
  static final String DEBIAN_13 = "compose2.26/usr/libexec/docker/cli-plugins/docker-compose";
  static final String VERSION_DEV = "compose5/bin/docker-compose";

  final Path project = Lab.directory("a, b");
  List<String> context = List.of();
  List<String> program = List.of("docker", "compose");
  final Map<String, String> shell = new HashMap<>();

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
    return engine
        .docker("ps", "--all", "--format={{.Names}} {{.ID}} {{.State}}")
        .lines()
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
          engine.docker("system", "prune", "--all", "--force", "--volumes");
          return answer;
        });
  }

  static TestImage withVolume(TestImage image) {
    return image.with("{'Volumes':{'/data':{}}}");
  }

  final void upOneService() {
    app.push(withVolume(app.image("1")));
    up("services: {web: {image: 'APP:latest'}}");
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
