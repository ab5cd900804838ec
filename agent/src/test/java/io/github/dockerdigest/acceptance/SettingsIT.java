package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.ScriptedServer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsIT extends LabTest {
  @Test
  void aFlagBeatsTheEnvironmentWhichBeatsTheFile() {
    app.front().on(".*", ScriptedServer::stall);

    agent.settings("timeout: 100ms\n");
    assertTimesOutAfter("100ms");
    agent.env("DOCKER_DIGEST_TIMEOUT", "150ms");
    assertTimesOutAfter("150ms");
    assertThatImage(agent.json("check", app.latest(), "--timeout=200ms"))
        .failedWith("timeout", "200ms");
  }

  @ParameterizedTest
  @ValueSource(strings = {"# note\r\ntimeout: 100ms\r\n", "\uFEFFtimeout: 100ms\n"})
  void aFileFromAnyEditorWorks(String settings) {
    app.front().on(".*", ScriptedServer::stall);
    agent.settings(settings);

    assertTimesOutAfter("100ms");
  }

  @ParameterizedTest
  @CsvSource({
    "'timout: 5s', timeout",
    "'timeout:\t5s', tab",
    "'timeout: soon', soon",
    "'\ttimeout: 5s', tab",
  })
  void aMistakeNamesTheFileTheLineAndTheRemedy(String line, String hint) {
    Path file = agent.settings("# Managed by hand\n" + line + "\n");

    assertThat(agent.run("check").exits(1).stderr()).contains(file.toString(), "line 2", hint);
  }

  @Test
  void aBadVariableIsNamed() {
    agent.env("DOCKER_DIGEST_TIMEOUT", "soon");

    assertThat(agent.run("check").exits(1).stderr()).contains("DOCKER_DIGEST_TIMEOUT", "soon");
  }

  @Test
  void aFileThatWasAskedForMustExist() {
    String file = agent.home().resolve("typo.yaml").toString();

    assertThat(agent.run("check", "--config", file).exits(1).stderr()).contains(file);
  }

  @Test
  void aSweepCoversTheImagesThatTheSettingsName() {
    app.push(app.image("1"));
    agent.settings("images:\n  - " + app.latest() + "\n");

    assertThatImage(agent.json("check").succeeds()).is("missing").has("image", app.latest());
  }

  @Test
  void theCurrentDockerContextNamesTheEngine() {
    app.push(app.image("1"));
    engine.docker("pull", app.latest());
    String config = "--config=" + agent.home().resolve("docker");
    Child.run("docker", config, "context", "create", "lab", "--docker", "host=" + engine.host())
        .succeeds();
    Child.run("docker", config, "context", "use", "lab").succeeds();

    assertThatImage(agent.unset("DOCKER_HOST").json("check", app.latest())).is("current");
  }

  private void assertTimesOutAfter(String time) {
    assertThatImage(agent.json("check", app.latest()).exits(1)).failedWith("timeout", time);
  }
}
