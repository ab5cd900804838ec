package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.ScriptedEngine;
import io.github.dockerdigest.lab.ScriptedServer;
import org.junit.jupiter.api.Test;

/** Without a rollback, a failure may leave a container down, but never loses it. */
class NoRollbackIT extends RestartTest {
  @Test
  void withoutRollbackTheNewContainerStaysUntilSomeoneGoesBack() {
    runFirstVersion();
    app.push(exiting("2"));

    assertThatImage(agent.json("sync", "--restart", "--no-rollback").exits(1))
        .failedWith("unhealthy", "rollback");

    assertThat(engine.containerNames()).containsExactly("web");
    assertThat(engine.versionOf(engine.container("web").path("Image").asText())).isEqualTo("2");
    agent.run("rollback", app.latest()).succeeds();
    assertOnlyWebRuns("1");
  }

  @Test
  void anAutoRemovedContainerIsRefusedInBothDirections() {
    runFirstVersion("--rm");
    app.push(app.image("2"));
    update().exits(2);
    app.push(exiting("3"));

    assertThatImage(update("--no-rollback")).failedWith("config", "--rm");
    assertThatImage(agent.json("rollback", "--no-rollback", app.latest()))
        .failedWith("config", "--rm");

    assertOnlyWebRuns("2");
  }

  @Test
  void aContainerThatAnotherJoinsIsRefused() {
    runFirstVersion();
    engine.run("twin", app.latest(), "--network=container:web");
    app.push(exiting("2"));

    assertThatImage(update("--no-rollback"))
        .failedWith("config", "container web", "share its namespaces");

    assertThat(engine.versionServedBy("web")).isEqualTo("1");
  }

  @Test
  void aSwapThatFailsHalfwayRemovesNeitherContainer() {
    runFirstVersion();
    app.push(app.image("2"));
    ScriptedServer proxy =
        proxyEngine().on("POST .*/rename.name=web", request -> ScriptedEngine.error(500, "no"));

    update("--no-rollback").exits(4);
    assertThat(engine.containerNames()).filteredOn(name -> !name.contains("-pause-")).hasSize(2);

    proxy.clearScript();
    update("--no-rollback");
    assertThat(engine.containerNames()).containsExactly("web");
  }
}
