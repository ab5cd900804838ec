package io.github.dockerdigest.workload;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.WireResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;

/** Checks that Compose and swarm tests share, and a way to kill the agent during an update. */
abstract class DriverLabTest extends LabTest {
  /** The arguments that bring the workload up to date. */
  abstract String[] syncArguments();

  /** The version that the workload runs. */
  abstract String served();

  /** Changes whenever the workload is restarted. */
  abstract List<String> instances();

  @BeforeEach
  final void shortenTheSettleTime() {
    agent.env("DOCKER_DIGEST_SETTLE", "500ms");
  }

  final Ran sync() {
    return agent.json(syncArguments());
  }

  final TestImage exiting(String version) {
    return app.image(version).running("echo password=hunter2; exit 3");
  }

  final TestImage unstartable(String version) {
    return app.image(version).with("{'Cmd':['/missing']}");
  }

  /** Its health check neither passes nor reaches its limit of retries. */
  final TestImage neverHealthy(String version) {
    return app.image(version)
        .with("{'Healthcheck':{'Test':['CMD','false'],'Interval':200000000,'Retries':9999}}");
  }

  /** Pushes an image that must be rolled back to version 1, and returns the report. */
  final JsonNode rolledBack(TestImage bad, String cause) {
    app.push(bad);
    Ran ran = agent.debug(syncArguments()).exits(1);
    // Only the quoted log of the failed container may show it.
    assertThat(ran.stderr().lines())
        .noneMatch(line -> line.contains("hunter2") && !line.startsWith("  | "));
    JsonNode report = ran.image();
    assertThat(report.at("/error/kind").asText()).as("%s", report).isEqualTo("unhealthy");
    assertThat(report.at("/error/message").asText())
        .contains(cause, "; rolled back", bad.digest() + " is quarantined")
        .doesNotContain("hunter2");
    assertThat(served()).isEqualTo("1");
    return report;
  }

  final void staysQuietUntilTheNextGoodPush() {
    List<String> before = instances();
    for (int run = 0; run < 2; run++) {
      JsonNode report = sync().succeeds().image();
      assertThat(report.path("reason").asText()).isEqualTo("quarantined");
      assertThat(report.path("changes")).isEmpty();
    }
    assertThat(instances()).isEqualTo(before);
    app.push(app.image("fixed"));
    sync().succeeds();
    assertThat(served()).isEqualTo("fixed");
  }

  /** Runs a sync, and kills it once the engine has carried out the {@code nth} such request. */
  final void syncKilledAfter(ScriptedServer proxy, String request, int nth, boolean withChildren) {
    CompletableFuture<Child> running = new CompletableFuture<>();
    AtomicInteger seen = new AtomicInteger();
    proxy.on(
        request,
        sent -> {
          WireResponse answer = proxy.forward(sent);
          if (seen.incrementAndGet() == nth) {
            Process process = running.join().process();
            List<ProcessHandle> children = process.descendants().toList();
            process.destroyForcibly().waitFor();
            children.stream().filter(child -> withChildren).forEach(ProcessHandle::destroyForcibly);
          }
          return answer;
        });
    running.complete(agent.start(syncArguments()));
    running.join().finish().exits(137);
  }
}
