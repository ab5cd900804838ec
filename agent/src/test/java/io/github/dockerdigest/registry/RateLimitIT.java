package io.github.dockerdigest.registry;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.TestIndex;
import io.github.dockerdigest.lab.WireResponse;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RateLimitIT extends LabTest {
  @Test
  void tenContainersOnOneTagCostOneHeadWhichReportsTheQuota() {
    app.push(app.image("1"));
    IntStream.range(0, 10).forEach(number -> engine.docker("create", app.latest()));
    agent.run("check").succeeds();
    app.front()
        .on(
            "HEAD .*",
            request ->
                app.front()
                    .forward(request)
                    .withHeader("ratelimit-limit", "100;w=21600")
                    .withHeader("ratelimit-remaining", "76;w=21600"));

    List<String> requests =
        app.requestsDuring(
            () ->
                assertThat(
                        agent
                            .json("check")
                            .succeeds()
                            .json()
                            .path("quotas")
                            .path(app.front().host()))
                    .isEqualTo(Lab.json("{'limit':100,'remaining':76,'window_seconds':21600}")));

    assertThat(requests).containsExactly("HEAD manifests/latest");
  }

  @Test
  void aBackOffOutlivesTheRunAndChangesNothing() {
    app.push(app.image("1"));
    engine.docker("pull", app.latest());
    app.push(app.image("2"));
    app.front().on(".*", request -> WireResponse.of(429).withHeader("Retry-After", "600"));
    Runnable refused =
        () -> {
          JsonNode image = agent.json("sync", app.latest()).exits(1).image();
          assertThat(image.path("status").asText()).isEqualTo("unknown");
          assertThat(image.at("/error/kind").asText()).isEqualTo("rate_limited");
        };

    assertThat(app.requestsDuring(refused)).hasSize(1);
    assertThat(app.requestsDuring(refused)).isEmpty();
    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
  }

  @Test
  void throttlingSlowsDownTheAgentAndTheEnginesPull() {
    List<String> tags = List.of("a", "b", "c", "d");
    tags.forEach(tag -> app.push(tag, app.image(tag)));
    // This many 429s need more than three attempts for each image.
    AtomicInteger refusals = new AtomicInteger(9);
    AtomicBoolean pullRefused = new AtomicBoolean();
    WireResponse tooMany =
        WireResponse.json(429, Lab.json("{'errors':[{'code':'TOOMANYREQUESTS'}]}"));
    app.front()
        .on(
            request ->
                request.line().matches("GET .*/manifests/.*")
                    && (request.fromAgent()
                        ? refusals.getAndDecrement() > 0
                        : !pullRefused.getAndSet(true)),
            request -> tooMany);

    agent
        .run(Stream.concat(Stream.of("sync"), tags.stream().map(app::tag)).toArray(String[]::new))
        .succeeds();

    assertThat(tags).allMatch(tag -> engine.versionOf(app.tag(tag)).equals(tag));
    assertThat(pullRefused).isTrue();
  }

  @Test
  void aCacheThatAnswersHeadWith404IsAskedWithGet() {
    app.push(TestIndex.of(app.image("1"), app.image("1").foreign()));
    app.front()
        .on(
            request -> request.fromAgent() && request.method().equals("HEAD"),
            request -> WireResponse.of(404));

    agent.run("resolve", app.latest()).succeeds();
    agent.run("sync", app.latest()).succeeds();

    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
  }
}
