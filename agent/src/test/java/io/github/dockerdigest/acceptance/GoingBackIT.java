package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.TestImage;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** {@code rollback}, {@code unquarantine}, {@code history} and {@code --keep}. */
@Order(2)
class GoingBackIT extends RestartTest {
  @OnBothStores
  void rollbackNeedsNoRegistrySurvivesAPruneAndHoldsUntilUnquarantine() {
    runFirstVersion();
    assertThat(agent.run("rollback", app.latest()).exits(1).output())
        .contains(app.latest(), "no previous content");
    app.push(app.image("2"));
    update().exits(2);
    engine.docker("image", "prune", "--force");

    assertThat(app.requestsDuring(() -> agent.run("rollback", app.latest()).succeeds())).isEmpty();

    assertOnlyWebRuns("1");
    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
    assertThatImage(assertQuiet()).is("held", "quarantined");
    agent.run("unquarantine", app.latest()).succeeds();
    update().exits(2);
    assertOnlyWebRuns("2");
  }

  @OnBothStores
  void olderContentIsRemovedUnlessSomeoneElsePulledOrUsesIt() {
    app.push("by-hand", app.push(app.image("by hand")));
    engine.docker("pull", app.tag("by-hand"));
    engine.docker("pull", app.latest());
    syncTo("used");
    engine.docker("create", app.latest());

    Stream.of("1", "2", "3").forEach(this::syncTo);
    assertThat(versionsOnTheHost()).containsExactlyInAnyOrder("by hand", "used", "2", "3");

    agent.env("DOCKER_DIGEST_KEEP", "2");
    syncTo("4");
    assertThat(versionsOnTheHost()).containsExactlyInAnyOrder("by hand", "used", "2", "3", "4");

    agent.env("DOCKER_DIGEST_KEEP", "0");
    syncTo("5");
    assertThat(versionsOnTheHost()).containsExactlyInAnyOrder("by hand", "used", "5");
  }

  @Test
  void contentThatNeverRanIsNoWayBack() {
    runFirstVersion("--rm");
    pullByHand(exiting("never ran"));
    app.push(exiting("bad"));
    update().exits(4);
    assertOnlyWebRuns("1");

    pullByHand(app.image("regretted"));
    agent.run("rollback", app.latest()).succeeds();

    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
    assertThatImage(assertQuiet()).is("held", "quarantined");
  }

  @Test
  void rollbackToAlsoMovesTheContainersIfSomeoneHasPulledSince() {
    TestImage first = app.push(app.image("1"));
    run("web");
    syncTo("2");
    update().exits(2);
    pullByHand(app.image("3"));

    assertThatImage(agent.json("rollback", "--to=" + first.digest(), app.latest()).succeeds())
        .is("held", "quarantined");

    assertOnlyWebRuns("1");
    app.push(app.image("2"));
    assertThatImage(assertQuiet()).is("held", "quarantined");
  }

  @Test
  void theRollbackOfAPullByHandReportsTheQuarantineOnAHostWithoutState() {
    runFirstVersion();
    pullByHand(app.image("2"));

    assertThatImage(agent.json("rollback", "--dry-run", app.latest()).succeeds()).is("current");
    assertThatImage(agent.json("rollback", app.latest()).succeeds()).is("held", "quarantined");
  }

  @Test
  void anAutoRemovedContainerWhoseImageIsGoneIsRefusedWhileItRuns() {
    use(ImageStore.CONTAINERD);
    String id = runFirstVersion("--rm");
    // On this store a build deletes what had the tag, also from under a container.
    Path dockerfile = Lab.write(agent.home().resolve("build/Dockerfile"), "FROM scratch\nUSER 1\n");
    engine.docker("build", "--tag", app.latest(), dockerfile.getParent().toString());
    app.push(app.image("2"));

    assertThatImage(update().exits(4)).failedWith("config", "no longer shows the image");
    engine.docker("pull", app.latest());
    assertThatImage(update().exits(4)).failedWith("config", "no longer shows the image");

    assertThat(engine.containerId("web")).isEqualTo(id);
    assertOnlyWebRuns("1");
  }

  @Test
  void neitherAnUpdateNorARollbackEndsSomeonesSession() {
    runFirstVersion();
    syncTo("2");
    engine.docker(
        "create", "--name=shell", "--network=none", "--rm", "--interactive", app.latest());
    engine.docker("start", "shell");
    String session = engine.containerId("shell");
    update().exits(2);

    agent.run("rollback", app.latest()).succeeds();
    assertThat(engine.versionServedBy("web")).isEqualTo("1");
    app.push(app.image("3"));
    update().exits(2);

    assertThat(engine.versionServedBy("web")).isEqualTo("3");
    assertThat(engine.containerId("shell")).isEqualTo(session);
  }

  @Test
  void aRollbackThatWasKilledAndIsAskedForAgainGoesBackOnce() {
    agent.env("DOCKER_DIGEST_KEEP", "2");
    Stream.of("1", "2", "3").forEach(this::syncTo);
    assertThat(agent.killedAt(proxyEngine(), 1, true, "rollback", app.latest()))
        .matches(Ran::wasKilled);

    agent.run("rollback", app.latest()).succeeds();

    assertThat(engine.versionOf(app.latest())).isEqualTo("2");
  }

  @Test
  void historySaysWhatChangedWhenAndWhy() {
    runFirstVersion();
    TestImage good = app.push(app.image("2"));
    agent.at(Instant.parse("2031-05-06T07:08:09Z"));
    update().exits(2);
    assertQuiet();
    app.push(exiting("3"));
    agent.run("sync", "--restart").exits(1);
    agent.run("unquarantine", app.latest()).succeeds();

    List<JsonNode> events = Json.elements(agent.json("history").succeeds().json().path("events"));

    assertThat(events)
        .extracting(event -> event.path("action").asText())
        .containsExactly("updated", "rolled_back", "unquarantined");
    assertThatImage(events.get(0))
        .has("image", app.latest())
        .has("time", "2031-05-06T07:08:09Z")
        .has("from", app.image("1").digest())
        .has("to", good.digest());
    assertThat(agent.run("history").succeeds().stdout())
        .contains("2031-05-06", "new content: 1 → 2", "web", "status 3");
  }

  private void pullByHand(TestImage image) {
    app.push(image);
    engine.docker("pull", app.latest());
  }

  private void syncTo(String version) {
    app.push(app.image(version));
    agent.run("sync", "--detailed-exitcodes", app.latest()).exits(2);
  }

  private List<String> versionsOnTheHost() {
    return Json.elements(engine.get("/images/json")).stream()
        .map(image -> engine.versionOf(image.path("Id").asText()))
        .toList();
  }
}
