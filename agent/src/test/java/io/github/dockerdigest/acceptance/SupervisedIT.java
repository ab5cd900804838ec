package io.github.dockerdigest.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.OnBothStores;
import java.util.List;
import java.util.Map;

/** A loop around {@code docker run} restarts its container by itself. */
class SupervisedIT extends RestartTest {
  private static final String LOOP =
      "while :; do docker run --rm --name web --network none \"$1\" && echo ended; sleep 0.1; done";

  @OnBothStores
  void theContainerIsRestartedOnceAndStaysWithItsLoop() {
    app.push(app.image("1"));
    engine.docker("pull", app.latest());
    Child loop =
        new Child(
            List.of("sh", "-c", LOOP, "sh", app.latest()), Map.of("DOCKER_HOST", engine.host()));
    closeLater(loop);
    Lab.await("web runs").until(() -> engine.tryDocker("exec", "web", "true").status() == 0);
    app.push(app.image("2"));

    update().exits(2);

    assertOnlyWebRuns("2");
    assertThat(loop.stdout().lines()).containsExactly("ended");
    assertThat(loop.stderr()).doesNotContain("Conflict");
  }
}
