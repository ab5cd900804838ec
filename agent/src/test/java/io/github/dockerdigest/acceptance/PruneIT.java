package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedEngine;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestRepository;
import io.github.dockerdigest.lab.WireResponse;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code docker system prune} runs in the middle of an update. */
@Order(2)
class PruneIT extends RestartTest {
  @OnBothStores
  void betweenTheStopAndTheStartTheServiceKeepsItsDataAndItsNetwork() {
    app.push(app.image("1"));
    engine.docker("network", "create", "--subnet=172.30.4.0/24", "--label=team=ops", "front");
    engine.run(
        "web",
        app.latest(),
        "--network=front",
        "--ip=172.30.4.9",
        "--volume=/data",
        "--volume=named:/named");
    write("web", "/data/file", "kept");
    write("web", "/named/file", "too");
    app.push(app.image("2"));
    afterFirst(proxyEngine(), STOP, () -> engine.prune(true));

    update().exits(2);

    assertOnlyWebRuns("2");
    assertThat(read("web", "/data/file") + read("web", "/named/file")).isEqualTo("kepttoo");
    assertThat(engine.container("web").at("/NetworkSettings/Networks/front/IPAddress").asText())
        .isEqualTo("172.30.4.9");
    assertThat(engine.get("/networks/front").at("/Labels/team").asText()).isEqualTo("ops");
    assertQuiet();
  }

  @ParameterizedTest
  @ValueSource(strings = {"POST /images/create.*", "GET /images/.*%40sha256.*"})
  void aNewImageThatHasNoTagYetIsPulledAgain(String request) {
    runFirstVersion();
    String pulled = app.at(app.push(app.image("2")));
    ScriptedServer proxy = proxyEngine();
    AtomicBoolean due = new AtomicBoolean(true);
    proxy.on(
        request,
        each -> {
          WireResponse response = proxy.forward(each);
          if (engine.hasImage(pulled) && due.getAndSet(false)) {
            engine.prune(false);
            assertThat(engine.hasImage(pulled)).isFalse();
          }
          return response;
        });

    update().exits(2);

    assertThat(due).isFalse();
    assertOnlyWebRuns("2");
  }

  @Test
  void anImageThatHasLostItsDigestIsNotTakenForOneThatWasBuiltHere() {
    runFirstVersion("--volume=/data");
    app.push(app.image("2").healthyIf("false"));
    afterFirst(proxyEngine(), START, () -> engine.prune(true));
    agent.run("sync", "--restart").exits(1);
    assertThat(engine.image(app.latest()).path("RepoDigests")).isEmpty();
    app.push(app.image("3"));

    agent.run("sync", "--restart").succeeds();

    assertOnlyWebRuns("3");
  }

  @Test
  void anImageWithoutSleepKeepsItsDataToo() {
    app.push(
        app.image("1").with("{'Env':['PATH=/nowhere'],'Cmd':['/bin/sh','-c','/bin/sleep 999']}"));
    run("web", "--volume=/data", "--stop-signal=KILL");
    engine.docker("exec", "web", "/bin/sh", "-c", "echo kept >/data/file");
    app.push(app.image("2"));
    afterFirst(proxyEngine(), STOP, () -> engine.prune(true));

    update().exits(2);

    assertOnlyWebRuns("2");
    assertThat(read("web", "/data/file")).isEqualTo("kept");
  }

  @Test
  void anOldImageThatNoRegistryHasOutlivesAPruneAtTheGate() {
    use(ImageStore.CONTAINERD);
    runFirstVersion();
    app.push(app.image("2").healthyIf("false"));
    app.deleteManifest(app.image("1"));
    afterFirst(proxyEngine(), START, () -> engine.prune(true));

    assertThatImage(update().exits(4)).failedWith("unhealthy", "rolled back");

    assertOnlyWebRuns("1");
  }

  @OnBothStores
  void withoutAPauseContainerTheOldImageIsPulledAgainWithAllThatJoinsIt() {
    TestRepository sidecar = repository();
    sidecar.push(sidecar.image("sidecar"));
    runFirstVersion("--restart=always", "--env=MINE=1");
    engine.run("sidecar", sidecar.latest(), "--network=container:web");
    app.push(app.image("2").healthyIf("false"));
    afterFirst(engineWithoutInit(), START, () -> engine.prune(true));

    assertThatImage(update().exits(4)).failedWith("unhealthy", "rolled back");

    assertThat(engine.containerNames()).containsExactlyInAnyOrder("web", "sidecar");
    assertThat(engine.versionServedBy("web")).isEqualTo("1");
    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
    assertThat(engine.docker("exec", "web", "env")).contains("MINE=1");
    assertThat(engine.container("web").at("/HostConfig/RestartPolicy/Name").asText())
        .isEqualTo("always");
    assertThat(engine.container("sidecar").at("/HostConfig/NetworkMode").asText())
        .isEqualTo("container:" + engine.containerId("web"));
    assertThat(engine.versionServedBy("sidecar")).isEqualTo("sidecar");
    assertThatImage(assertQuiet()).is("held", "quarantined");
  }

  @Test
  void aTagThatIsGoneDoesNotLetQuarantinedContentOut() {
    app.push(app.image("0"));
    run("a-forgotten", "--label=docker-digest.enable=false");
    app.push(app.image("1"));
    engine.docker("pull", app.latest());
    run("web");
    app.push(app.image("2"));
    update().exits(2);
    agent.run("rollback", app.latest()).succeeds();
    String id = engine.containerId("web");
    engine.docker("pull", app.latest());
    engine.prune(true);

    assertThatImage(update().exits(2)).is("held", "quarantined");

    assertThat(engine.containerId("web")).isEqualTo(id);
    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
    assertQuiet();
  }

  @Test
  void anOldImageThatCannotBePulledIsNotReportedAsRolledBack() {
    runFirstVersion();
    app.push(app.image("2").healthyIf("false"));
    afterFirst(
        engineWithoutInit(),
        START,
        () -> {
          engine.prune(true);
          app.front().on(request -> true, request -> WireResponse.of(404));
        });

    Ran failed = update().exits(4);

    assertThatImage(failed).failedWith("unhealthy", "could not be pulled again");
    assertThat(failed.output()).doesNotContain("rolled back");
    app.front().clearScript();
    assertThatImage(agent.json("check").exits(1))
        .is("unknown")
        .failedWith("engine", "web may be down");
    update().exits(4);
    assertOnlyWebRuns("1");
  }

  @Test
  void aVolumeThatIsRemovedAllTheSameIsNamedAndNothingStartsWithoutIt() {
    runFirstVersion("--volume=data:/data");
    app.push(app.image("2"));
    afterFirst(
        proxyEngine(),
        STOP,
        () -> {
          engine.containerNames().forEach(name -> engine.docker("rm", "--force", name));
          engine.prune(false);
        });

    for (int run = 0; run < 2; run++) {
      assertThatImage(update().exits(4))
          .failedWith("not_found", "/data", "docker volume create data");
      assertThat(engine.containerNames()).isEmpty();
    }

    engine.docker("volume", "create", "data");
    update();
    assertOnlyWebRuns("1");
    update().exits(2);
    assertOnlyWebRuns("2");
  }

  private ScriptedServer engineWithoutInit() {
    return proxyEngine()
        .on(
            "POST /containers/.*-pause-.*/start",
            request -> ScriptedEngine.error(500, "docker-init: not found"));
  }
}
