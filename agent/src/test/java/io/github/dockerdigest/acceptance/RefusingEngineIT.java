package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.ScriptedEngine;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.WireResponse;
import org.junit.jupiter.api.Test;

/** The image is good, and the engine will not do its part. */
class RefusingEngineIT extends RestartTest {
  @Test
  void anEngineThatRefusesALaterContainerDoesNotCostTheEarlierOnesARestartInEachRun() {
    runFirstVersion();
    String worker = run("worker");
    app.push(app.image("2"));
    proxyEngine()
        .on(
            "POST /containers/" + worker + "/stop.*",
            request -> ScriptedEngine.error(500, "stuck"));

    assertThatImage(update()).failedWith("engine", "stuck", "unquarantine");

    assertThatImage(assertQuiet()).is("held", "retry");
  }

  @Test
  void aContainerThatCannotBeInspectedBlocksNoOther() {
    runFirstVersion();
    String damaged = run("damaged");
    app.push(app.image("2"));
    proxyEngine()
        .on(
            "GET /containers/" + damaged + "/json",
            request -> ScriptedEngine.error(500, "layer not known"));

    agent.run("sync", "--container", "web").succeeds();

    assertThat(engine.versionServedBy("web")).isEqualTo("2");
    assertThat(engine.containerId("damaged")).isEqualTo(damaged);
  }

  @Test
  void podmansAnswerForAContainerThatIsBeingRemovedCountsAsAbsence() {
    runFirstVersion();
    app.push(app.image("2"));
    ScriptedServer proxy = proxyEngine();
    proxy.on(
        "GET /containers/.*/json",
        request -> {
          WireResponse answer = proxy.forward(request);
          return answer.status() == 404
              ? ScriptedEngine.error(
                  500, "container 93d5 does not exist in database: no such container")
              : answer;
        });

    update().exits(2);

    assertOnlyWebRuns("2");
  }

  @Test
  void aRefusalThatComesInEveryRunIsOneEvent() {
    runFirstVersion();
    app.push(app.image("2"));
    proxyEngine().on("POST /containers/create.*", request -> ScriptedEngine.error(500, "no room"));

    update().exits(4);
    update().exits(4);

    assertThat(agent.json("history").json().path("events")).hasSize(1);
  }

  @Test
  void aStartThatNeverEndsIsRolledBackAndRetriedLater() {
    String old = runFirstVersion();
    app.push(app.image("2"));
    proxyEngine()
        .on(
            request -> request.line().matches(START) && !request.line().contains(old),
            ScriptedServer::stall);

    assertThatImage(update("--timeout=2s").exits(4)).failedWith("timeout", "rolled back");
    assertOnlyWebRuns("1");
    assertThatImage(assertQuiet()).is("held", "retry");
  }

  @Test
  void anOldContainerThatCannotStartForNowIsStartedByALaterRun() {
    String old = runFirstVersion();
    app.push(app.image("2"));
    ScriptedServer proxy =
        proxyEngine().on(START, request -> ScriptedEngine.error(500, "port is taken"));

    assertThatImage(update().exits(4)).failedWith("unhealthy", "port is taken", "journal/");
    update().exits(4);
    proxy.clearScript();
    update();

    assertOnlyWebRuns("1");
    assertThat(engine.containerId("web")).isEqualTo(old);
    assertQuiet();
  }

  @Test
  void anOldContainerThatCannotBeRemovedHoldsNoLaterUpdateUp() {
    String old = runFirstVersion();
    proxyEngine()
        .on("DELETE /containers/" + old, request -> ScriptedEngine.error(500, "device busy"));

    app.push(app.image("2"));
    assertThat(agent.start(updateCommand()).finish().exits(2).stderr()).contains("device busy");
    app.push(app.image("3"));
    update().exits(2);

    assertThat(engine.versionServedBy("web")).isEqualTo("3");
  }
}
