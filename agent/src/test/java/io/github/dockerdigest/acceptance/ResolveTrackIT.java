package io.github.dockerdigest.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.WireResponse;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ResolveTrackIT extends LabTest {
  @BeforeEach
  void haveNoEngine() {
    agent.env("DOCKER_HOST", "unix://" + agent.home().resolve("no-engine"));
  }

  @Test
  void printsTheNewestTagFromOneListAndRemembersItOffline() {
    List.of("16.4", "16.9", "17.0").forEach(this::push);
    String newest = app.tag("16.15") + "@" + push("16.15").digest();

    List<String> requests =
        app.agentRequestsDuring(
            () ->
                assertThat(
                        agent
                            .run("resolve", "--track=minor", app.tag("16.4"), app.tag("16.15"))
                            .succeeds()
                            .stdout()
                            .lines())
                    .containsExactly(newest, newest));
    assertThat(requests)
        .containsOnlyOnce("GET tags/list?n=1000")
        .doesNotContain("HEAD manifests/16.9");

    app.close();
    JsonNode result =
        agent.json("resolve", "--offline", "--track=minor", app.tag("16.4")).succeeds().image();
    assertThat(result.path("image").asText()).isEqualTo(app.tag("16.4"));
    assertThat(result.path("newer_tag").asText()).isEqualTo("16.15");
    assertThat(result.path("pinned").asText()).isEqualTo(newest);
  }

  @Test
  void passesOverTagsThatAreOlderOrCannotBePulledButNotOverAnOutage() {
    push("1.2.2");
    app.push("1.8.1259", app.image("old").createdOn("2021-11-01"));
    app.deleteBlob(push("1.6.0").topLayer());
    push("1.5.0");
    app.front().on(".*/manifests/1.5.0", request -> WireResponse.of(404));
    app.push("1.4.0", app.image("foreign").foreign());
    app.push("1.3.0", app.image("reproducible").createdOn("1980-01-01"));
    String platform = "--platform=linux/" + TestImage.HOST_ARCHITECTURE;

    assertThat(
            agent.run("resolve", "--track=major", platform, app.tag("1.2.2")).succeeds().stdout())
        .startsWith(app.tag("1.3.0@"));

    app.front().on(".*/manifests/1.5.0", request -> WireResponse.of(503));
    assertThat(agent.run("resolve", "--track=major", platform, app.tag("1.2.2")).exits(1).stdout())
        .isEmpty();
  }

  @Test
  void aTagOfTheSameBatchOfBuildsIsNotOlder() {
    app.push("3.13", app.image("3.13").createdAt("2026-01-02T00:10:00Z"));
    app.push("3.14", app.image("3.14").createdAt("2026-01-01T21:00:00Z"));
    app.push("3.99", app.image("3.99").createdAt("2026-01-01T00:10:00Z"));

    assertThat(agent.run("resolve", "--track=minor", app.tag("3.13")).succeeds().stdout())
        .startsWith(app.tag("3.14@"));
  }

  @Test
  void examinesALimitedNumberOfTags() {
    push("1.0");
    push("1.1");
    List<String> listed = IntStream.rangeClosed(0, 21).mapToObj(minor -> "1." + minor).toList();
    app.front().on(".*/tags/list.*", request -> WireResponse.json(200, Map.of("tags", listed)));

    Ran ran = agent.run("resolve", "--track=minor", app.tag("1.0")).succeeds();
    assertThat(ran.stdout()).startsWith(app.tag("1.0@"));
    assertThat(ran.stderr()).contains("1.1 and lower ones were not examined");
  }

  @Test
  void whatCannotBeTrackedIsAnErrorOnlyIfTrackWasSetForTheImage() {
    List.of("latest", "1.0-alpine3.20", "1.1-alpine3.20", "1.2-alpine3.24").forEach(this::push);
    String old = app.tag("1.0-alpine3.20");
    assertThat(app.agentRequestsDuring(() -> agent.run("resolve", old).succeeds()))
        .noneMatch(line -> line.contains("tags/list"));
    assertThat(agent.run("resolve", "--track=minor", app.latest()).exits(1).stderr())
        .contains("no released version");

    agent.settings("track: minor\n");
    Ran general = agent.run("resolve", app.latest(), old).succeeds();
    assertThat(general.stdout()).contains(app.latest() + "@", app.tag("1.1-alpine3.20@"));
    assertThat(general.stderr()).contains("gone on to 1.2-alpine3.24");

    agent.settings("track: minor\nexclude-tags: '(1'\n");
    Ran passedOver = agent.run("resolve", old).succeeds();
    assertThat(passedOver.stdout()).startsWith(old + "@");
    assertThat(passedOver.stderr()).contains("exclude-tags");

    agent.settings("images:\n  %s: {track: minor, exclude-tags: '(1'}\n".formatted(old));
    assertThat(agent.run("resolve", old).exits(1).stderr()).contains("not a regular expression");
    agent.run("resolve", "--track=none", old).succeeds();
  }

  private TestImage push(String tag) {
    return app.push(tag, app.image(tag));
  }
}
