package io.github.dockerdigest.copy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.lab.ApiSession;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestRepository;
import io.github.dockerdigest.lab.WireResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A source behind a balancer, some of whose replicas still answer the previous digest. */
class StaleSourceIT extends LabTest {
  private final TestRepository target = repository();
  private final Instant now = Instant.parse("2027-01-08T12:00:00Z");

  @Test
  void aStaleReplicaIsIgnoredARevertIsCopiedAndARepeatedRevertWaits() {
    agent.at(now);
    TestImage first = app.push(app.image("1"));
    copy().exits(2);
    TestImage second = app.push(app.image("2"));
    copy().exits(2);

    app.answerStale(first, 4);
    assertHeldOn(second);
    JsonNode plan =
        agent
            .api()
            .ask(
                "{'op':'plan_copy','copy':{'source':'%s','target':'%s'}}",
                app.latest(), target.latest());
    assertThat(new ApiSession.Verdict(plan).is("in_sync").warnings())
        .singleElement()
        .asString()
        .contains("flapping");
    app.front().clearScript();

    app.push(first);
    assertMovesTo(first);
    app.push(second);
    assertMovesTo(second);

    app.push(first);
    assertHeldOn(second);
    agent.at(now.plus(Duration.ofHours(1)));
    assertMovesTo(first);
  }

  @Test
  void aWithdrawnImageIsNotCopiedWhileTheTagIsHeld() {
    TestImage first = app.push(app.image("1"));
    copy().exits(2);
    target.front().on("(POST|PUT) .*", request -> WireResponse.of(403));
    for (String version : List.of("2", "1", "2")) {
      app.push(app.image(version));
      copy().exits(version.equals("1") ? 0 : 4);
    }
    target.front().clearScript();
    app.push(first);

    assertThat(copy().exits(0).image().path("target_digest").asText()).isEqualTo(first.digest());
  }

  @Test
  void aMachineWithNoHistoryDoesNotMoveTheTargetBackEither() {
    TestImage first = app.push(app.image("1").createdOn("2025-01-01"));
    TestImage second = target.push(app.push(app.image("2")));
    app.answerStale(first, 4);

    assertHeldOn(second, "--platform", second.platform());
    agent.env("DOCKER_DIGEST_STATE_DIR", Lab.write(agent.home().resolve("file"), "").toString());
    assertHeldOn(second);

    app.front().clearScript();
    app.push(first);
    assertMovesTo(first);
  }

  @Test
  void aTargetThatIsOverwrittenRepeatedlyIsRestoredEachTime() {
    TestImage release = app.push(app.image("1").createdOn("2025-01-01"));
    TestImage candidate = app.push("candidate", app.image("2"));
    for (int run = 0; run < 3; run++) {
      target.push(candidate);
      assertMovesTo(release);
    }
  }

  private void assertHeldOn(TestImage image, String... options) {
    JsonNode report = copy(options).exits(0).image();
    assertThat(Stream.of("status", "reason", "target_digest"))
        .map(field -> report.path(field).asText())
        .containsExactly("held", "flapping", image.digest());
  }

  private void assertMovesTo(TestImage image) {
    assertThat(copy().exits(2).image().path("target_digest").asText()).isEqualTo(image.digest());
  }

  private Ran copy(String... options) {
    return agent.json(
        Stream.concat(
                Stream.of("copy", app.latest(), target.latest(), "--detailed-exitcodes"),
                Stream.of(options))
            .toArray(String[]::new));
  }
}
