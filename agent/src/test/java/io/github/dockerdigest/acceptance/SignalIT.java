package io.github.dockerdigest.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestRepository;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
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
  void theRunningUpdatesEndAndTheQueuedOneIsNotStarted() {
    List<String> names = List.of("one", "two", "three");
    for (String name : names) {
      TestRepository repository = repository();
      repository.push(repository.image("1"));
      engine.run(name, repository.latest(), "--network=none");
      repository.push(repository.image("2"));
    }
    AtomicInteger stops = new AtomicInteger();

    ScriptedServer proxy = proxyEngine();
    proxy.on(
        STOP,
        request -> {
          Lab.await("the second update").until(() -> stops.get() > 1);
          return proxy.forward(request);
        });

    agent
        .signalledAt(
            proxy,
            request -> request.line().matches(STOP) && stops.incrementAndGet() == 2,
            "TERM",
            "sync",
            "--restart",
            "--parallel=2",
            "--settle=1s")
        .exits(143);

    assertThat(names).map(engine::versionServedBy).containsExactlyInAnyOrder("1", "2", "2");
    assertThat(engine.containerNames()).containsExactlyInAnyOrderElementsOf(names);
  }
}
