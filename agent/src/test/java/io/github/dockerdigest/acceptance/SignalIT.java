package io.github.dockerdigest.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.TestRepository;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A signal that asks the agent to stop lets the update in progress end first. */
class SignalIT extends RestartTest {
  @ParameterizedTest
  @CsvSource({
    "INT, 130, 2, finished the update",
    "TERM, 143, 1, rolled back",
    "HUP, 129, 2, finished the update"
  })
  void theServiceRunsWhenTheAgentHasExited(
      String signal, int status, String version, String outcome) {
    runFirstVersion("--restart=always");
    app.push(version.equals("2") ? app.image("2") : exiting("2"));

    Ran ran =
        agent.signalledAt(
            proxyEngine(), request -> request.line().matches(STOP), signal, updateCommand());

    assertThat(ran.exits(status).stderr()).contains(outcome);
    assertOnlyWebRuns(version);
    assertQuiet();
  }

  @Test
  void theImagesThatWereNotBegunAreLeftAlone() {
    runFirstVersion();
    TestRepository other = repository();
    other.push(other.image("1"));
    String untouched = engine.run("other", other.latest(), "--network=none");
    app.push(app.image("2"));
    other.push(other.image("2"));

    agent
        .signalledAt(
            proxyEngine(),
            request -> request.line().matches(STOP),
            "TERM",
            "sync",
            "--restart",
            app.latest(),
            other.latest())
        .exits(143);

    assertThat(engine.versionServedBy("web")).isEqualTo("2");
    assertThat(engine.containerId("other")).isEqualTo(untouched);
    assertThat(engine.versionServedBy("other")).isEqualTo("1");
  }
}
