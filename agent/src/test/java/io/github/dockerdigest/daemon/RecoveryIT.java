package io.github.dockerdigest.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** {@code serve} finishes the updates of killed processes, even with {@code action: report}. */
class RecoveryIT extends DaemonTest {
  private static final String START = "POST /containers/\\w+/start";

  @Test
  void resumesUpdatesAtItsStartAndWhenAnotherProcessIsKilled() {
    deploy();
    app.push(app.image("2"));
    killSyncAfterTheStop();

    serve("tag-resolution-interval: 1h\n");
    awaitOnlyWebRunning("2");

    app.push(app.image("3").exiting());
    killSyncAfterTheStop();
    Lab.await("the rollback")
        .until(
            () ->
                agent.json("history").json().at("/events/1/action").asText().equals("rolled_back"));
    awaitOnlyWebRunning("2");
  }

  @Test
  void isDegradedUntilTheUpdateHasEnded() {
    deploy();
    app.push(app.image("2"));
    killSyncAfterTheStop();
    CountDownLatch statusChecked = new CountDownLatch(1);
    ScriptedServer proxy = proxyEngine();
    proxy.on(
        START,
        request -> {
          statusChecked.await();
          return proxy.forward(request);
        });
    proxy.on("GET /events.*", ScriptedServer::stall);
    serve("tag-resolution-interval: 1h\n");

    assertThat(status().path("degraded").asBoolean()).isTrue();
    assertThat(status().at("/causes/0/message").asText())
        .contains("interrupted", "web may be down");

    statusChecked.countDown();
    awaitOnlyWebRunning("2");
  }

  private void killSyncAfterTheStop() {
    Ran ran =
        agent.killedAt(
            proxyEngine(),
            request -> request.line().contains("/stop"),
            true,
            "sync",
            "--restart",
            "--settle=0s");
    assertThat(ran).matches(Ran::wasKilled);
    agent.env("DOCKER_HOST", engine.host());
  }

  private void awaitOnlyWebRunning(String version) {
    awaitStatus("/degraded", "false");
    assertThat(engine.containerNames()).containsExactly("web");
    assertThat(engine.versionServedBy("web")).isEqualTo(version);
  }
}
