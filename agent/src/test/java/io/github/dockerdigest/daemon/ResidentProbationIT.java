package io.github.dockerdigest.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.WireRequest;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class ResidentProbationIT extends DaemonTest {
  @Test
  void rollsBackAnotherRunsUpdateWhateverItsActionAndKeepsTheOutputOutOfNotifications()
      throws IOException {
    app.push(app.image("1"));
    engine.run("web", app.latest(), "--network=none", "--restart=always");
    serve("action: report\n");
    app.push(app.image("2").crashingOnceExists("/crash"));
    agent.run("sync", "--restart").succeeds();
    Lab.await("the probation shows")
        .until(() -> metrics().contains(series("image_on_probation") + " 1.0"));

    int logged = daemon.stderr().length();
    engine.tryDocker("exec", "web", "sh", "-c", "echo >/crash");

    Lab.await("the rollback").until(() -> notifications.toString().contains("rolled_back"));
    assertThat(engine.versionServedBy("web")).isEqualTo("1");
    awaitStatus("/images/0/reason", "quarantined");
    assertThat(daemon.stderr().substring(logged))
        .doesNotContainPattern("(?s)(is outdated|recovered).*error: rolled back");
    assertThat(agent.json("history").stdout()).contains("last words");
    assertThat(notifications + daemon.stderr() + status())
        .contains("has crashed")
        .doesNotContain("last words");

    app.push(app.image("3").crashingOnceExists("/crash"));
    agent.run("sync", "--restart", "--no-rollback").succeeds();
    engine.tryDocker("exec", "web", "sh", "-c", "echo >/crash");

    awaitStatus("/images/0/containers/0/quarantined", "true");
    Lab.await("the metrics")
        .until(
            () ->
                metrics().contains(series("down_workloads") + " 1.0")
                    && metrics().contains(series("quarantined_workloads") + " 1.0"));
    awaitStatus("/causes/0/code", "workload_down");
  }

  @Test
  void statusFollowsAQuarantineThatAnotherRunChangesWithoutMovingTheTag() {
    deploy();
    app.push(app.image("2").exiting());
    agent.run("sync", "--restart").exits(1);
    serve("action: report\n");
    awaitStatus("/images/0/reason", "quarantined");

    agent.run("unquarantine", app.latest()).succeeds();
    engine.docker("tag", app.latest(), "any-event");

    awaitStatus("/images/0/status", "outdated");
  }

  private String metrics() throws IOException {
    return http(WireRequest.of("GET", "/metrics")).ok().text();
  }

  private String series(String name) {
    return "docker_digest_" + name + "{image=\"" + app.latest() + "\"}";
  }
}
