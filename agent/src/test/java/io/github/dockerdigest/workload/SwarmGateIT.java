package io.github.dockerdigest.workload;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.TestImage;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class SwarmGateIT extends SwarmLabTest {
  private final Path shared = Lab.directory("shared");

  @Test
  void aLateCrashLoopIsRolledBackWithTheContainersOfItsImage() {
    app.push(app.image("1"));
    create(
        "web",
        app.latest(),
        "--restart-delay=100ms",
        "--mount=type=bind,src=" + shared + ",dst=/shared");
    engine.run("worker", app.latest(), "--network=none");
    app.push(app.image("2").crashingOnceExists("/shared/crash"));
    agent.run("sync", "--restart", app.latest()).succeeds();
    assertThat(engine.versionServedBy("worker")).isEqualTo("2");
    Lab.write(shared.resolve("crash"), "");
    Lab.await("the loop").until(() -> agent.json("check").status() == 1);

    assertThatImage(sync().exits(1))
        .failedWith("unhealthy", "service web has crashed", "; rolled back", "quarantined");

    assertThat(served()).isEqualTo("1");
    assertThat(engine.versionServedBy("worker")).isEqualTo("1");
    assertThat(sync().succeeds().image().path("reason").asText()).isEqualTo("quarantined");
  }

  @Test
  void tasksAreProbedAndABoundBeforeTheFirstHealthCheckIsRefused() {
    app.push(app.image("1").running("httpd -p 8080; " + TestImage.WAIT));
    create("web", app.latest(), "--label=docker-digest.probe=tcp://:8080");
    agent.env("DOCKER_DIGEST_HEALTH_TIMEOUT", "7s");

    rolledBack(app.image("2"), "did not pass its probe");

    List<String> before = instances();
    app.push(app.image("3").with("{'Healthcheck':{'Test':['CMD','true']}}"));
    assertThatImage(sync().exits(1)).failedWith("config", "health-timeout is 7s", "30s");
    assertThat(instances()).isEqualTo(before);
  }
}
