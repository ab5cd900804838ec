package io.github.dockerdigest.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.lab.ApiSession;
import io.github.dockerdigest.lab.LabTest;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** One engine is first the canary, and then a node that is staged from the canary's facts. */
class TagRolloutIT extends LabTest {
  private static final RolloutPolicy POLICY =
      new RolloutPolicy("any", 1, Duration.ofHours(1), Duration.ofHours(2));

  @Test
  void aNodeMovesToTheSoakedDigestOfATagThatTheCanaryHasLeft() {
    agent.env("DOCKER_DIGEST_SETTLE", "0s").env("DOCKER_DIGEST_PROBATION", "0s");
    Instant start = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    startHost("canary");
    Stage asCanary = Stage.canary(POLICY.soak());
    converge(asCanary).is("in_sync");
    factsAt(start);
    app.push("1.1", app.image("1.1"));
    converge(asCanary).is("change");
    Node soaking = factsAt(start.plusSeconds(60));
    factsAt(start.plus(Duration.ofHours(2)));
    app.push("1.2", app.image("1.2").exiting());
    agent.env("DOCKER_DIGEST_SETTLE", "1s");
    converge(asCanary).is("fail").says("rolled back");
    agent.env("DOCKER_DIGEST_SETTLE", "0s");
    assertThat(
            factsAt(start.plus(Duration.ofHours(2)))
                .image(Reference.parse(app.tag("1.2")).toString())
                .quarantined())
        .hasSize(1);
    app.push("1.3", app.image("1.3"));
    converge(asCanary).is("change");
    Node movedOn = factsAt(start.plus(Duration.ofHours(2)));
    Node later = factsAt(start.plus(Duration.ofHours(4)));

    engine.reset();
    app.push("1.1", app.image("untried"));
    startHost("follower");
    converge(stageAfter(soaking)).is("in_sync");
    converge(stageAfter(movedOn)).is("change").says("restarted web");
    assertThat(engine.container("web").at("/Config/Image").asText()).isEqualTo(app.tag("1.1"));
    assertThat(engine.versionServedBy("web")).isEqualTo("1.1");
    assertThat(converge(stageAfter(movedOn)).is("in_sync").warnings()).isEmpty();
    assertThat(engine.versionOf(app.tag("1.0"))).isEqualTo("1.0");

    converge(stageAfter(later)).is("change");
    assertThat(engine.versionServedBy("web")).isEqualTo("1.3");
    assertThat(engine.versionOf(app.tag("1.1"))).isEqualTo("1.1");
    engine.tryDocker("rmi", app.tag("1.0"));
    converge(Stage.PRESENT).is("in_sync");
  }

  private void startHost(String name) {
    agent.env("DOCKER_DIGEST_STATE_DIR", agent.home().resolve(name).toString());
    app.push("1.0", app.image("1.0"));
    engine.run("web", app.tag("1.0"), "--network=none");
  }

  private ApiSession.Verdict converge(Stage stage) {
    ObjectNode resource = Json.tree(stage);
    resource.put("image", app.tag("1.0")).put("track", "minor").putArray("containers").add("web");
    return agent.api().converge(resource.toString());
  }

  private Node factsAt(Instant time) {
    JsonNode fact = agent.at(time).api().ask("{'op':'facts','deadline_seconds':30}").path("fact");
    return Node.read("any", time, fact, Duration.ZERO);
  }

  private Stage stageAfter(Node canary) {
    Reference image = Reference.parse(app.tag("1.0"));
    return new TagPromotion(image, Set.of(image), POLICY, factsAt(canary.reportedAt()))
        .decide(new Canaries(Map.of("canary", canary), canary.reportedAt()), Map::of);
  }
}
