package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.ApiSession;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.WireRequest;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The plan, and the per-image keys in labels and the settings file. */
class PlanIT extends RestartTest {

  @Test
  void planDryRunAndNoopShowTheStepsThatSyncThenTakes() {
    runFirstVersion();
    engine.docker("tag", app.latest(), "sidecar");
    engine.run("side", "sidecar", "--network=container:web");
    run("paused");
    engine.docker("pause", "paused");
    app.push(app.image("2"));
    ScriptedServer proxy = proxyEngine();

    Ran plan = agent.json("plan", app.latest(), "--restart").exits(1);
    Ran dryRun = agent.json("sync", app.latest(), "--restart", "--dry-run").exits(1);
    String text = agent.run("plan", app.latest(), "--restart").output();
    ApiSession.Verdict noop =
        agent.api().plan("{'image':'%s','containers':['*'],'noop':true}", app.latest());

    assertThat(proxy.requests()).noneMatch(WireRequest::mutates);
    assertThat(dryRun.json()).isEqualTo(plan.json());
    JsonNode steps = plan.json().at("/updates/0/steps");
    assertThat(steps.findValuesAsText("action")).containsExactly("pull", "restart", "restart");
    assertThat(steps.findValuesAsText("target")).containsExactly(app.latest(), "web", "side");
    assertThat(plan.image().at("/error/code").asText()).isEqualTo("restart_refused");
    assertThat(text)
        .containsSubsequence(
            "1. would pull",
            "2. would restart web (new content",
            "3. would restart side (it depends on",
            "it is paused");
    List<String> planned = Json.strings(plan.image().path("changes"));
    noop.is("change").says(String.join("; ", planned), "it is paused");
    assertThat(Json.strings(update().image().path("changes")))
        .isEqualTo(
            planned.stream()
                .map(change -> change.replaceFirst("^would (pull|restart)", "$1ed"))
                .toList());
  }

  @Test
  void aContainersLabelBeatsTheFileButItsImagesLabelDoesNotCount() {
    app.push(app.image("1").with("{'Labels':{'docker-digest.min-age':'0s'}}"));
    run("web");
    app.push(app.image("2"));
    agent.settings("images:\n  %s:\n    min_age: 1h\n".formatted(app.latest()));
    assertThatImage(assertQuiet("--min-age=0s")).is("held", "min_age");

    run("typo", "--label=docker-digest.min-age=soon");
    assertThatImage(update())
        .failedWith("config", "docker-digest.min-age", "container typo", "30s");
    engine.docker("rm", "--force", "typo");

    run("eager", "--label=docker-digest.min-age=0m", "--label=docker-digest.action=pull");
    update().exits(2);
    assertThat(engine.versionServedBy("web") + engine.versionServedBy("eager")).isEqualTo("21");
    assertThatImage(agent.json("check", "--detailed-exitcodes").exits(0)).is("current");
  }
}
