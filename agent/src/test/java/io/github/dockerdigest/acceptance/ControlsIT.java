package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.OnBothStores;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** What an operator does at night: freeze, approve, hurry and go back. */
class ControlsIT extends RestartTest {

  @Test
  void aFreezeBindsEveryCallerButNoRollbackAndIsInTheHistory() {
    deployVersions("2");
    app.push(app.image("3"));
    agent.env("SUDO_USER", "alice");

    assertThat(agent.run("freeze", "wbe", "--until=3d").exits(1).stderr())
        .contains("did you mean \"web\"");
    agent.run("freeze", "--until=01/05/2099").exits(1);
    assertThat(agent.json("history").json().path("events")).hasSize(1);

    agent.run("freeze", "--until=3d", "--reason=sale").succeeds();
    assertThatImage(assertQuiet("--now")).is("held", "frozen").explains("by alice: sale");
    agent.api().converge("{'image':'%s','containers':['web']}", app.latest()).is("in_sync");
    assertThat(agent.run("check").stdout())
        .contains("waiting:", "until:", "docker-digest unfreeze");
    agent.run("unfreeze", "web").exits(1);
    agent.run("rollback", "web", "--reason=slow").succeeds();
    assertOnlyWebRuns("1");

    agent.run("unfreeze").succeeds();
    update("--min-age=1h", "--now", "--reason=hotfix").exits(2);
    assertOnlyWebRuns("3");
    assertThat(
            Json.elements(agent.json("history", "web").json().path("events")).stream()
                .skip(1)
                .map(
                    event ->
                        event.path("action").asText()
                            + " "
                            + event.path("user").asText()
                            + event
                                .path("why")
                                .asText()
                                .replaceFirst(".*: |.*", " ")
                                .stripTrailing()))
        .containsExactly(
            "frozen alice sale",
            "rolled_back alice slow",
            "unfrozen alice",
            "updated alice hotfix");
  }

  @Test
  void anApprovalLetsOutWhatTheOperatorSawAndNotWhatWasPushedSince() {
    app.push(app.image("1"));
    run("web", "--label=docker-digest.approval=manual");
    assertThatImage(agent.json("approve", "web").exits(1))
        .failedWith("config", "no update is waiting");
    String seen = app.push(app.image("2")).digest();
    assertThat(assertQuiet().image().at("/waiting/command").asText())
        .isEqualTo("docker-digest approve " + app.latest() + " " + seen);
    String later = app.push(app.image("3")).digest();

    assertThat(agent.run("approve", "web").succeeds().stdout())
        .contains("approved " + seen.substring(0, 19));
    assertThat(agent.run("approve", "web", "sha256:" + "0".repeat(64)).exits(1).stderr())
        .contains("nothing was approved");
    update().exits(2);
    assertOnlyWebRuns("2");
    assertThatImage(assertQuiet()).is("held", "approval");

    Child serve = agent.start("serve", "--action=restart");
    serve.awaitReady(() -> serve.stderr().contains("the agent follows"));
    assertThat(agent.run("status").stdout())
        .contains("web", "waiting:", "docker-digest approve " + app.latest() + " " + later);
    agent.run("approve", app.latest(), later.substring(7, 19)).succeeds();
    Lab.await("the update").until(() -> agent.json("history").json().path("events").size() == 4);
    assertOnlyWebRuns("3");
  }

  @Test
  void aNewerTagWaitsForItsApproval() {
    app.push("1.0", app.image("1.0"));
    engine.run("web", app.tag("1.0"), "--network=none");
    app.push("1.1", app.image("1.1"));
    agent.settings(
        "images: {'%s': {track: minor, approval: manual, freeze: [2020-01-01..2020-01-02]}}"
            .formatted(app.tag("1.0")));
    agent.run("sync", "--restart", "web").succeeds();
    assertOnlyWebRuns("1.0");

    agent.run("approve", "web").succeeds();
    agent.run("sync", "--restart", "web").succeeds();

    assertOnlyWebRuns("1.1");
  }

  @OnBothStores(byDefault = ImageStore.CLASSIC)
  void aRollbackAfterAnAutomaticOneStaysAndToGoesFurther() {
    String first = deployVersions("2", "3");
    app.push(exiting("4"));
    update("--settle=1s").exits(4);
    engine.prune(true);

    assertThat(agent.run("rollback", "web").succeeds().stderr())
        .contains("is back already", "--to");
    assertThat(agent.run("history", "web").stdout()).contains(first);
    assertThat(agent.run("rollback", "web", "--to", first, "--dry-run").succeeds().stdout())
        .contains("would pull", "would roll back");
    assertThatImage(agent.json("rollback", "web", "--to", "sha256:" + "0".repeat(64)).exits(1))
        .failedWith("not_found", "is not in the history");
    assertOnlyWebRuns("3");

    agent.run("rollback", "web", "--to", first.substring(0, 19)).succeeds();
    assertOnlyWebRuns("1");
    assertThat(agent.run("rollback", "web", "--to", first).succeeds().stderr())
        .contains("is back already");
    assertThat(Json.elements(agent.json("history").json().path("events")))
        .filteredOn(event -> event.path("action").asText().equals("rolled_back"))
        .extracting(event -> event.path("from").asText() + " " + event.path("to").asText())
        .containsExactly(
            exiting("4").digest() + " " + app.image("3").digest(),
            app.image("3").digest() + " " + first);
  }

  @OnBothStores(byDefault = ImageStore.CONTAINERD)
  void aRollbackPullsWhatAPruneHasRemoved() {
    deployVersions("2");
    assertThat(agent.run("rollback", "web", "--dry-run").succeeds().stdout())
        .contains("would restart web");
    engine.prune(true);

    agent.run("rollback", "web").succeeds();

    assertOnlyWebRuns("1");
    assertThatImage(assertQuiet()).is("held", "quarantined");
  }

  @Test
  void aRollbackAfterAPruneAndAPullByHandKeepsWhatRuns() {
    deployVersions("2");
    engine.prune(true);
    app.push(app.image("3"));
    engine.docker("pull", app.latest());

    agent.run("rollback", "web").succeeds();

    assertThat(engine.versionOf(app.latest())).isEqualTo("2");
    assertOnlyWebRuns("2");
  }

  @Test
  void aFreezeOfALocalTagHoldsItsImageAndIsAnnounced() {
    runFirstVersion();
    agent.api().converge("{'image':'%s','local_tags':['shop:live']}", app.latest());
    app.push(app.image("2"));
    Path sent = agent.home().resolve("sent");
    agent.settings("{notify-events: [frozen], notify-command: [tee, '%s']}".formatted(sent));

    agent.run("freeze", "shop:live", "--until=1h").succeeds();

    assertThat(sent).content().contains("frozen " + app.latest());
    assertThatImage(assertQuiet()).is("held", "frozen");
  }

  @Test
  void aRollbackUsesTheReserveOnAFullDisk() {
    Path disk = Lab.directory("disk");
    Child.run("mount", "-t", "tmpfs", "-o", "size=1m,mode=700", "state", disk.toString())
        .succeeds();
    closeLater(() -> Child.run("umount", "--lazy", disk.toString()).succeeds());
    agent.env("DOCKER_DIGEST_STATE_DIR", disk.resolve("state").toString());
    deployVersions("2");
    Child.run("dd", "if=/dev/zero", "of=" + disk.resolve("log")).exits(1);

    agent.run("rollback", "web").succeeds();

    assertOnlyWebRuns("1");
    assertThatImage(assertQuiet()).is("held", "quarantined");
  }

  @Test
  void checkNeverSaysUpToDateBesideAStaleOrDeadContainer() {
    runFirstVersion();
    assertThat(agent.run("check").stdout()).contains("up to date");
    engine.docker("kill", "web");
    assertThat(agent.run("check").stdout()).contains("web (exited)").doesNotContain("up to date");

    engine.docker("start", "web");
    app.push(app.image("2"));
    engine.docker("pull", app.latest());
    assertThat(agent.run("check", "web").stdout())
        .contains("web (stale)", "sync --restart " + app.latest())
        .doesNotContain("up to date");
  }

  /** Runs version 1, and updates it to each of these. Returns the digest of version 1. */
  private String deployVersions(String... versions) {
    String first = app.push(app.image("1")).digest();
    run("web");
    for (String version : versions) {
      app.push(app.image(version));
      update().exits(2);
    }
    return first;
  }
}
