package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.ScriptedEngine;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestRepository;
import io.github.dockerdigest.lab.WireRequest;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The engine restarts, or the world moves on, in the middle of an update. */
class InterruptedIT extends RestartTest {
  private static final String STOP = "POST /containers/\\w+/stop.*";
  private static final String START = "POST /containers/\\w+/start";

  @OnBothStores
  void theEngineRestartsWhileTheServiceIsDown() {
    prepare("--restart=always");
    afterFirst(STOP, engine::restart);

    update();

    assertOneMoreRunRepairs();
  }

  @OnBothStores
  void theEngineRestartsWhileTheNewContainerIsAtTheGate() {
    prepare("--restart=no");
    afterFirst(START, engine::restart);

    update();

    assertOneMoreRunRepairs();
  }

  @OnBothStores
  void theAgentAndTheEngineBothDie() {
    prepare("--restart=always");
    killAfterFirst(START);

    engine.restart();

    assertOneMoreRunRepairs();
  }

  @Test
  void checkAndADryRunLeaveTheRepairToARunThatMayChangeThings() {
    prepare("--restart=no");
    killAfterFirst(STOP);
    ScriptedServer proxy = proxyEngine();

    agent.run("check");
    update("--dry-run");
    assertThat(proxy.requests()).noneMatch(WireRequest::mutates);

    TestRepository other = repository();
    other.push(other.image("1"));
    app.close();
    agent.run("sync", other.latest()).succeeds();
    assertOnlyWebRuns("2");
  }

  @Test
  void aPuppetRunRepairsAndReportsIt() {
    prepare("--restart=no");
    killAfterFirst("POST /containers/\\w+/rename.*");
    String resource = "{'image':'%s','containers':['web']}";

    agent.api().converge(resource, app.latest()).is("change");

    assertOnlyWebRuns("2");
    agent.api().converge(resource, app.latest()).is("in_sync");
  }

  @Test
  void aFullEngineLeavesTheOldContainerAndQuarantinesNothing() {
    prepare("--restart=no");
    String id = engine.containerId("web");
    ScriptedServer proxy = proxyEngine();
    proxy.on(
        "POST /containers/create.*",
        request -> ScriptedEngine.error(500, "no space left on device"));

    assertThatImage(agent.json("sync", "--restart").exits(1)).failedWith("engine", "no space left");

    assertThat(engine.containerId("web")).isEqualTo(id);
    assertOnlyWebRuns("1");
    proxy.clearScript();
    assertOneMoreRunRepairs();
  }

  private void prepare(String restartPolicy) {
    runFirstVersion(restartPolicy, "--volume=/data");
    write("web", "/data/file", "kept");
    app.push(app.image("2"));
  }

  /** Lets the first such request take effect, then acts and hangs up on the agent. */
  private void afterFirst(String regex, Runnable action) {
    ScriptedServer proxy = proxyEngine();
    proxy.on(
        regex,
        request -> {
          proxy.clearScript();
          engine.send(request);
          action.run();
          throw new IOException("interrupted");
        });
  }

  private void killAfterFirst(String regex) {
    CompletableFuture<Child> victim = new CompletableFuture<>();
    afterFirst(regex, () -> victim.join().kill());
    victim.complete(agent.start(updateCommand()));
    victim.join().finish().exits(128 + 9);
  }

  private void assertOneMoreRunRepairs() {
    agent.run("sync", "--restart", app.latest()).succeeds();

    assertOnlyWebRuns("2");
    assertThat(read("web", "/data/file")).isEqualTo("kept");
    assertQuiet();
  }
}
