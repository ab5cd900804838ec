package io.github.dockerdigest.workload;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.ApiSession;
import io.github.dockerdigest.lab.TestImage;
import org.junit.jupiter.api.Test;

/** A Compose file names a new tag, on a node that is no canary of the staged rollout. */
class StagedNewTagIT extends ComposeLabTest {
  @Test
  void theServiceKeepsItsTagUntilADigestIsPromoted() {
    app.push("1.0", app.image("1.0"));
    TestImage soaked = app.push("1.1", app.image("1.1"));
    app.push("1.1", app.image("untried"));
    up("services: {web: {image: 'APP:1.0', network_mode: none}}");
    String id = engine.containerId(WEB);
    converge("present").is("fail").says("no digest for this host yet");
    write("services: {web: {image: 'APP:1.1', network_mode: none}}");

    converge("present");
    ApiSession.Verdict held = converge("present").is("in_sync");

    assertThat(held.json().path("kept").path("shop/web").asText()).isEqualTo(app.tag("1.0"));
    assertThat(held.warnings()).singleElement().asString().contains("is held", ":1.0");
    assertThat(engine.containerId(WEB)).isEqualTo(id);
    assertThat(
            agent.api().ask("{'op':'facts','deadline_seconds':30}").findValuesAsText("running_tag"))
        .containsExactly("1.0");

    converge(soaked.digest().toString()).is("change");
    assertThat(engine.versionServedBy(WEB)).isEqualTo("1.1");
  }

  private ApiSession.Verdict converge(String ensure) {
    return agent
        .api()
        .converge(
            "{'image':'%s','ensure':'%s','staged':true,'docker_composes':['shop'],'compose_files':{'shop':['%s']}}"
                .formatted(app.tag("1.1"), ensure, project.resolve("compose.yaml")));
  }
}
