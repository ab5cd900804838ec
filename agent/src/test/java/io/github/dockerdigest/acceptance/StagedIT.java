package io.github.dockerdigest.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.lab.ApiSession;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.TestImage;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** A node's side of a staged rollout. */
class StagedIT extends RestartTest {
  private static final String CANARY = ",'soak':'1h'";

  @OnBothStores
  void aCanarysFactChangesOnlyWithItsImageOrItsHealth() {
    TestImage image = app.push(app.image("1").healthyIf("test ! -e /sick"));
    run("web");
    awaitHealth("healthy");
    puppetRun(CANARY).is("in_sync");

    JsonNode well = fact();
    assertThat(trial(well).path("digests").toString()).contains(image.digest());
    assertThat(trial(well).path("healthy").asBoolean()).isTrue();
    assertThat(fact()).isEqualTo(well);

    write("web", "/sick", "");
    awaitHealth("unhealthy");
    assertThat(trial(fact()).path("healthy").asBoolean()).isFalse();
  }

  @Test
  void aCanaryTellsOfItsQuarantineAndIsNotSilentWithoutItsEngine() {
    runFirstVersion();
    TestImage bad = app.push(exiting("2"));
    puppetRun(CANARY).is("fail");

    assertThat(fact().path("images").path(app.latest()).at("/quarantined/0/digest").asText())
        .isEqualTo(bad.digest());
    agent.env("DOCKER_HOST", "unix://" + agent.home().resolve("stopped.sock"));
    assertThat(fact().path("error_kind").asText()).isEqualTo("engine");
  }

  @Test
  void aPromotedDigestWaitsForTheWindowAndAPersonsDigestDoesNot() {
    runFirstVersion();
    String digest = ",'window':'Sun UTC','ensure':'" + app.push(app.image("2")).digest() + "'";
    agent.at(Instant.parse("2027-01-08T12:00:00Z"));

    puppetRun(digest + ",'staged':true").is("in_sync");
    assertOnlyWebRuns("1");

    puppetRun(digest).is("change");
    assertOnlyWebRuns("2");
  }

  @Test
  void aMissingImageWithNothingPromotedFailsItsResource() {
    app.push(app.image("1"));

    puppetRun(",'ensure':'present','staged':true,'noop':true").is("fail").says("canaries");
  }

  private ApiSession.Verdict puppetRun(String attributes) {
    return agent
        .api()
        .converge("{'image':'" + app.latest() + "','containers':['*']" + attributes + "}");
  }

  private JsonNode fact() {
    return agent.api().ask("{'op':'facts','deadline_seconds':60}").path("fact");
  }

  private JsonNode trial(JsonNode fact) {
    return fact.path("images").path(app.latest()).at("/trials/0");
  }

  private void awaitHealth(String status) {
    Lab.await(status)
        .until(() -> engine.container("web").at("/State/Health/Status").asText().equals(status));
  }
}
