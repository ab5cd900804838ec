package io.github.dockerdigest.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.TestRepository;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Opting in, and the labels that are left from Watchtower. */
class SelectIT extends RestartTest {
  private static final String WATCHTOWER = "--label=com.centurylinklabs.watchtower.";

  @Test
  void onlyAContainerThatOptsInIsUpdatedAndTheOthersRaiseNoAlert() {
    runFirstVersion("--label=docker-digest.enable=true");
    run("plain", WATCHTOWER + "lifecycle.pre-update=x", WATCHTOWER + "cooldown-delay=1h");
    run("out", "--label=docker-digest.enable=false");
    run("db", WATCHTOWER + "monitor-only=true");
    TestRepository other = repository();
    other.push(other.image("1"));
    engine.run("other", other.latest(), "--network=none", WATCHTOWER + "enable=false");
    app.push(app.image("2"));

    assertThat(
            other.requestsDuring(
                () ->
                    assertThat(update("--select=labelled").exits(2).stderr())
                        .containsOnlyOnce("labels of Watchtower")
                        .contains(
                            "container plain", "docker-digest.hooks", "docker-digest.min-age")))
        .isEmpty();
    assertThat(List.of("web", "plain"))
        .extracting(engine::versionServedBy)
        .containsExactly("2", "1");

    assertThat(other.requestsDuring(() -> update().exits(2))).isEmpty();
    assertThat(List.of("plain", "out", "db"))
        .extracting(engine::versionServedBy)
        .containsExactly("2", "1", "1");
    assertThat(agent.api().ask("{'op':'facts'}").findPath("stale_containers")).hasToString("[]");
    assertThat(agent.run("check", "--select=some").exits(1).stderr()).contains("labelled");
  }
}
