package io.github.dockerdigest.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineAddress;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.ScriptedEngine;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.WireResponse;
import io.github.dockerdigest.spec.Selection;
import io.github.dockerdigest.spec.UpdatePolicy;
import io.github.dockerdigest.state.RecordCache;
import io.github.dockerdigest.state.State;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The parts that let the threads of one run update many workloads at the same time. */
class ParallelUpdatesIT extends ComposeLabTest {
  private static final Definitions UNCHANGED = new Definitions(Map.of(), Map.of(), Selection.NONE);

  @Test
  void containersShareALockKeyOnlyIfOneDependsOnTheOther() {
    app.push(app.image("1"));
    write(
        """
        services:
          db: {image: "APP:latest", network_mode: none}
          web: {image: "APP:latest", network_mode: none, depends_on: [db]}
          api: {image: "APP:latest", network_mode: none, depends_on: [db]}
        """);
    compose("create");
    create("aa", "--ipc=shareable");
    create("bb", "--pid=container:aa");
    create("cc", "--network=container:bb");
    create("data");
    create("backup", "--volumes-from=data");
    create("client", "--link=data");
    Engine client = client();
    WorkloadDrivers drivers = drivers(client, "");
    List<Container> all = client.containers().list();

    List<String> pairs = new ArrayList<>();
    for (Container one : all) {
      for (Container other : all.subList(all.indexOf(one) + 1, all.size())) {
        if (!Collections.disjoint(
            drivers.related(one, UpdatePolicy.EMPTY), drivers.related(other, UpdatePolicy.EMPTY))) {
          pairs.add(one.name() + " " + other.name());
        }
      }
    }

    assertThat(pairs)
        .containsExactlyInAnyOrder(
            "aa bb",
            "aa cc",
            "bb cc",
            "backup data",
            "client data",
            "shop-api-1 shop-db-1",
            "shop-db-1 shop-web-1");
  }

  @Test
  void aProjectIsReadOnceUntilItsFilesChangeAndLaterDependantsAreFound() throws IOException {
    app.push(app.image("1"));
    String file = "services: {web: {image: 'APP:latest'}, api: {image: 'APP:latest'}}";
    write(file);
    compose("create");
    Path calls = project.resolve("calls");
    Path wrapper = project.resolve("docker-compose");
    Lab.write(
        wrapper,
        "#!/bin/sh\necho \"$*\" >>'%s'\nexec %s \"$@\"\n".formatted(calls, Lab.part(DEBIAN_13)));
    assertThat(wrapper.toFile().setExecutable(true)).isTrue();
    Engine client = client();
    WorkloadDrivers drivers = drivers(client, project.toString());
    List<Inspection> services = client.containers().inspectAll(client.containers().ids());

    Threads.map(
        services, 2, service -> drivers.plan(List.of(service), UpdatePolicy.EMPTY, UNCHANGED));
    assertThat(drivers.plan(services, UpdatePolicy.EMPTY, UNCHANGED)).hasSize(2);
    assertThat(Files.readAllLines(calls)).as("--help and config").hasSize(2);

    write(file + " # edited");
    drivers.plan(services, UpdatePolicy.EMPTY, UNCHANGED);
    assertThat(Files.readAllLines(calls)).hasSize(3);

    create("late", "--pid=container:" + WEB);
    assertThatThrownBy(() -> drivers.plan(services, UpdatePolicy.EMPTY, UNCHANGED))
        .hasMessageContaining("container late");
  }

  @OnBothStores
  void eventsShowWhetherTheEngineHasChanged() {
    app.push(app.image("1"));
    engine.run("web", app.latest(), "--network=none");
    Engine client = client();
    Instant last = client.lastEventTime();

    engine.versionServedBy("web");
    assertThat(client.changedSince(last)).as("after an exec").isFalse();
    assertThat(client.changedSince(last.plusNanos(1))).as("if the event is gone").isTrue();
    engine.docker("tag", app.latest(), "other");
    assertThat(client.changedSince(last)).isTrue();
    assertThat(client.changedSince(client.lastEventTime())).isFalse();
  }

  @Test
  void fortyRequestsCanBeOpenAtOnce() {
    CountDownLatch arrived = new CountDownLatch(40);
    ScriptedServer server = closeLater(ScriptedEngine.speaking(24, 44));
    server.on(
        "GET /containers/json.*",
        request -> {
          arrived.countDown();
          arrived.await();
          return WireResponse.json(200, List.of());
        });
    Engine client = client(server.host());

    assertThat(Threads.map(Collections.nCopies(40, client), 40, each -> each.containers().list()))
        .hasSize(40);
  }

  private void create(String name, String... options) {
    engine.docker(
        Stream.of(List.of("create", "--name", name), List.of(options), List.of(app.latest()))
            .flatMap(List::stream)
            .toArray(String[]::new));
  }

  private Engine client() {
    return client(engine.host());
  }

  private Engine client(String host) {
    return closeLater(
        new Engine(
            new EngineAddress(URI.create(host), null), Duration.ofSeconds(60), Clock.systemUTC()));
  }

  private WorkloadDrivers drivers(Engine client, String path) {
    Environment environment = new Environment(Map.of("DOCKER_HOST", engine.host(), "PATH", path));
    return new WorkloadDrivers(
        client,
        new HostImages(
            client, new State(agent.stateDirectory(), Clock.systemUTC(), new RecordCache())),
        environment,
        null);
  }
}
