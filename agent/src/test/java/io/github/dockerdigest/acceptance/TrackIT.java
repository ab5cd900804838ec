package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestRepository;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With {@code track}, plain containers move to newer tags, as they do to new content. */
class TrackIT extends RestartTest {

  @OnBothStores(byDefault = ImageStore.CONTAINERD)
  void aContainerMovesOnFromTagToTagAndARollbackReturnsToTheOldTag() {
    start();
    agent.settings("images: {'%s': {track: minor}}".formatted(app.tag("1.0")));
    publish("1.9", "1.10", "2.0", "1.11-alpine", "1.12rc1");

    assertThatImage(agent.json("check", "--detailed-exitcodes").exits(2))
        .has("newer_tag", "1.10")
        .explains("1.10 is newer");
    agent.run("sync").succeeds();
    assertThat(engine.hasImage(app.tag("1.10"))).isFalse();
    assertThat(agent.run("plan", "--restart").stdout()).contains(":1.10", "would restart web");

    assertThatImage(agent.json("sync", "--restart").succeeds())
        .is("current")
        .has("image", app.tag("1.10"))
        .has("newer_tag", null);
    assertWebRuns("1.10");

    publish("1.11");
    agent.run("sync", "--restart", app.tag("1.0")).succeeds();
    publish("1.12");
    assertThatImage(agent.json("sync", "--restart").succeeds())
        .has("image", app.tag("1.12"))
        .has("newer_tag", null);
    assertWebRuns("1.12");
    assertThat(engine.hasImage(app.tag("1.10"))).as("two versions back").isFalse();

    assertThatImage(agent.json("rollback", app.tag("1.0")).succeeds())
        .has("image", app.tag("1.11"));
    assertWebRuns("1.11");
    assertThat(agent.json("sync", "--restart").succeeds().json().findValuesAsText("detail"))
        .anyMatch(detail -> detail.contains("1.12 is newer, and held"));
    assertWebRuns("1.11");
    assertEachTagHasItsOwnVersion("1.0", "1.11", "1.12");
  }

  @OnBothStores(byDefault = ImageStore.CLASSIC)
  void aBadTagIsRolledBackAndTheNextBestIsTaken() {
    agent.env("DOCKER_DIGEST_SETTLE", "1s").env("DOCKER_DIGEST_TRACK", "minor");
    start();
    publish("1.1");
    app.push("1.2", exiting("1.2"));
    app.push("1.3", app.image("1.3").foreign());

    assertThatImage(agent.json("sync", "--restart").exits(1))
        .failedWith("unhealthy", "rolled back", ":1.2");
    assertWebRuns("1.0");
    assertEachTagHasItsOwnVersion("1.0", "1.2");
    assertThat(agent.json("check").images())
        .extracting(image -> image.path("image").asText())
        .containsExactly(app.tag("1.0"));

    agent.run("sync", "--restart").succeeds();
    assertWebRuns("1.1");
  }

  @Test
  void aLateFailureFailsThePuppetRunAndReturnsToTheOldTag() {
    start();
    String resource =
        "{'image':'%s','containers':['web'],'track':'minor'}".formatted(app.tag("1.0"));
    agent.api().converge(resource).is("in_sync");
    app.push("1.1", app.image("1.1").crashingOnceExists("/crash"));

    agent.api().converge(resource).is("change").says("restarted web");
    assertThat(agent.api().converge(resource).is("in_sync").warnings()).isEmpty();
    assertWebRuns("1.1");

    crash();
    agent.api().converge(resource).is("fail").says("rolled back");
    assertWebRuns("1.0");
    assertThat(agent.api().converge(resource).is("in_sync").warnings())
        .singleElement()
        .asString()
        .contains("1.1 is newer", "quarantined");
    assertEachTagHasItsOwnVersion("1.0", "1.1");
  }

  @ParameterizedTest
  @CsvSource({"false, --rm=false", "false, --rm", "true, --rm"})
  void afterARollbackAndAPruneTheOldTagIsStartedAgainAndMovesOn(boolean late, String option) {
    agent.env("DOCKER_DIGEST_SETTLE", "1s").env("DOCKER_DIGEST_TRACK", "minor");
    app.push(
        "1.0",
        app.image("1.0").running("rm -f /crash; until test -e /crash; do sleep 0.3; done; exit 3"));
    engine.run("web", app.tag("1.0"), "--network=none", "--stop-timeout=0", option);
    app.push("1.1", late ? app.image("1.1").crashingOnceExists("/crash") : exiting("1.1"));
    if (late) {
      agent.run("sync", "--restart").succeeds();
      crash();
    }
    assertThat(agent.run("sync", "--restart").exits(1).stderr()).contains("rolled back");

    // On the classic store, this also removes the tag of the image that runs.
    engine.docker("image", "prune", "--all", "--force");
    crash();

    assertThat(agent.run("sync", "--restart").stdout()).contains("started web");
    assertWebRuns("1.0");

    publish("1.2");
    agent.run("sync", "--restart").succeeds();
    assertWebRuns("1.2");
  }

  @Test
  void aRemovedContainerThatFailsLateReturnsToTheOldTag() {
    agent.env("DOCKER_DIGEST_TRACK", "minor");
    start("--rm");
    app.push("1.1", app.image("1.1").crashingOnceExists("/crash"));
    agent.run("sync", "--restart").succeeds();

    crash();

    assertThat(agent.json("sync", "--restart").exits(1).images())
        .singleElement()
        .asString()
        .contains("\"image\":\"" + app.tag("1.0"), "rolled back");
    assertWebRuns("1.0");
    assertEachTagHasItsOwnVersion("1.0", "1.1");
  }

  @Test
  void aContainerThatStaysOnTheOldTagHidesNothingOfOneThatHasMoved() {
    start("--label=docker-digest.track=minor");
    engine.run("other", app.tag("1.0"), "--network=none");
    app.push("1.1", app.image("1.1").crashingOnceExists("/crash"));
    assertThat(agent.json("sync", "--restart").succeeds().images())
        .extracting(image -> image.path("image").asText())
        .containsExactly(app.tag("1.0"), app.tag("1.1"));

    crash();

    assertThat(agent.run("check", app.tag("1.0")).exits(1).stderr()).contains("web exited");
  }

  @Test
  void theMinimumAgeAndTheWindowHoldATagAndAnOlderOneThatIsOldEnoughGoesOut() {
    agent.env("DOCKER_DIGEST_TRACK", "minor").env("DOCKER_DIGEST_MIN_AGE", "2h");
    Instant noon = Instant.parse("2026-06-01T12:00:00Z");
    start();
    publish("1.1");
    assertThatImage(agent.at(noon).json("sync", "--restart").succeeds())
        .has("newer_tag", "1.1")
        .explains("too young");
    publish("1.2", "1.3");
    agent.at(noon.plus(Duration.ofHours(3)));
    agent.run("sync", "--restart", "--window=02:00-04:00 UTC").succeeds();
    assertWebRuns("1.0");
    assertThat(engine.hasImage(app.tag("1.1"))).isFalse();

    assertThatImage(agent.json("sync", "--restart").succeeds()).has("newer_tag", "1.3");
    assertWebRuns("1.1");
  }

  @Test
  void theSameContentAndAnOlderBuildRestartNothing() {
    String id = start();
    app.push("1.1", app.image("1.0"));
    app.push("1.1259", app.image("old").createdOn("2021-01-01"));

    assertThatImage(agent.json("sync", "--restart", "--track=major").succeeds())
        .is("current")
        .has("newer_tag", null);

    assertThat(engine.containerId("web")).isEqualTo(id);
  }

  @Test
  void theSuggestedCommandKeepsTheFlagsThatChoseTheTag() {
    start();
    publish("1.1", "1.2");
    String flags = "--track=minor --exclude-tags='1[.]2'";

    assertThat(agent.run("check", "--track=minor", "--exclude-tags=1[.]2").succeeds().stdout())
        .contains(
            "1.1 is newer; `docker-digest sync --restart " + flags + "`",
            "docker-digest sync " + flags + " --restart " + app.tag("1.0"));
  }

  @Test
  void aLabelMovesOnlyItsOwnContainerAndComposeIsOnlyTold() {
    start("--label=docker-digest.track=minor");
    engine.run("other", app.tag("1.0"), "--network=none");
    engine.run(
        "shop-db-1",
        app.tag("1.0"),
        "--network=none",
        "--label=docker-digest.track=major",
        "--label=com.docker.compose.project=shop",
        "--label=com.docker.compose.service=db");
    publish("1.1", "2.0");

    agent.run("sync", "--restart").succeeds();

    assertThat(List.of("web", "other", "shop-db-1"))
        .extracting(engine::versionServedBy)
        .containsExactly("1.1", "1.0", "1.0");
    assertThatImage(agent.json("check").images().get(0))
        .has("newer_tag", "2.0")
        .explains("Compose project shop");
  }

  @Test
  void aTagWithoutAVersionIsAnErrorOnlyIfItWasMeant() {
    runFirstVersion();
    agent.settings("track: minor");
    assertThat(app.agentRequestsDuring(() -> agent.run("check").succeeds()))
        .noneMatch(line -> line.contains("tags/list"));

    agent.run("check", "--track=minor").succeeds();
    agent.run("check", app.latest()).succeeds();
    for (String command : List.of("check", "sync")) {
      assertThatImage(agent.json(command, "--track=minor", app.latest()).exits(1))
          .failedWith("config", "no released version");
    }

    agent.settings("track: minor\nimages: {'%s': {track: minor}}".formatted(app.latest()));
    assertThatImage(agent.json("check").exits(1)).failedWith("config", "no released version");
  }

  @Test
  void aGroupMovesToItsNewTagsTogetherAndGoesBackTogether() {
    TestRepository worker = repository();
    worker.push("1.0", worker.image("1.0"));
    engine.run("worker", worker.tag("1.0"), "--network=none");
    start();
    agent.settings(
        "track: minor\ngroups: {shop: {images: ['%s', '%s'], same-label: %s}}"
            .formatted(worker.tag("1.0"), app.tag("1.0"), TestImage.VERSION_LABEL));
    for (String version : List.of("1.1", "1.2")) {
      String before = engine.versionServedBy("web");
      publish(version);
      agent.run("sync", "--restart").succeeds();
      assertThat(engine.versionServedBy("web")).isEqualTo(before);
      assertThat(engine.hasImage(app.tag(version))).isFalse();
      worker.push(version, worker.image(version));
      agent.run("sync", "--restart").succeeds();
      assertThat(List.of("web", "worker"))
          .extracting(engine::versionServedBy)
          .containsOnly(version);
    }

    agent.settings(
        "groups: {shop: {images: ['%s', '%s']}}".formatted(worker.tag("1.2"), app.tag("1.2")));
    agent.run("rollback", app.tag("1.2")).succeeds();
    assertThat(List.of("web", "worker")).extracting(engine::versionServedBy).containsOnly("1.1");

    // Work on a member's own tag does not let the other move alone.
    agent.settings(
        "track: minor\ngroups: {shop: {images: ['%s', '%s']}}"
            .formatted(worker.tag("1.0"), app.tag("1.0")));
    app.push("1.1", app.image("1.1-rebuilt"));
    agent.run("sync", "--restart").succeeds();
    assertThat(engine.versionServedBy("worker")).isEqualTo("1.1");
  }

  private String start(String... options) {
    publish("1.0");
    return engine.run(
        "web",
        app.tag("1.0"),
        Stream.concat(Stream.of("--network=none"), Stream.of(options)).toArray(String[]::new));
  }

  private void crash() {
    engine.tryDocker("exec", "web", "sh", "-c", "echo >/crash");
    engine.tryDocker("wait", "web");
  }

  private void publish(String... tags) {
    Stream.of(tags).forEach(tag -> app.push(tag, app.image(tag)));
  }

  private void assertWebRuns(String tag) {
    assertOnlyWebRuns(tag);
    assertThat(engine.container("web").at("/Config/Image").asText()).isEqualTo(app.tag(tag));
  }

  private void assertEachTagHasItsOwnVersion(String... tags) {
    assertThat(Stream.of(tags).map(app::tag).map(engine::versionOf)).containsExactly(tags);
  }
}
