package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestRepository;
import io.github.dockerdigest.lab.Unchecked;
import io.github.dockerdigest.lab.WireRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A failure that begins soon after an update is rolled back too. */
@Order(3)
class ProbationIT extends RestartTest {
  private final Path shared = Lab.directory("shared");

  @ParameterizedTest
  @CsvSource({
    "CLASSIC, --restart=always, crashed",
    "CONTAINERD, --restart=no, exited with status 3",
    "CLASSIC, --rm, exited with status 3"
  })
  void aLateCrashIsRolledBackByTheNextRunOfAnyImage(ImageStore store, String option, String cause) {
    use(store);
    String bad = deployBadVersion(option, "--volume=/scratch");
    assertThat(agent.json("check").succeeds().image().path("probation_until").asText())
        .isNotEmpty()
        .isNotEqualTo("null");
    assertThat(app.front().requestsDuring(this::assertQuiet))
        .extracting(WireRequest::method)
        .containsExactly("HEAD");

    crash("2");

    assertThatImage(agent.json("check").exits(1)).is("unknown").failedWith("unhealthy", cause);
    assertThat(agent.run("plan").stdout()).contains("would roll back", "would restart web");
    TestRepository other = repository();
    other.push(other.image("1"));
    assertThatImage(agent.json("sync", other.latest()).exits(1).images().get(1))
        .failedWith("unhealthy", "web", cause, "; rolled back", bad + " is quarantined");
    assertOnlyWebRuns("1");
    assertThatImage(assertQuiet()).is("held", "quarantined").has("probation_until", null);
    JsonNode event = agent.json("history", app.latest()).json().at("/events/1");
    assertThat(event.path("action").asText() + " " + event.path("from").asText())
        .isEqualTo("rolled_back " + bad);
    assertThat(event.path("log_lines").toString().contains("last words"))
        .isEqualTo(!option.equals("--rm"));
  }

  @Test
  void aRunAfterTheProbationRollsBackOnlyWhatBeganInIt() {
    agent.env("DOCKER_DIGEST_PROBATION", "3s");
    deployBadVersion();
    awaitEndOfProbation();
    crash("2");
    assertThatImage(assertQuiet()).is("current").has("probation_until", null);

    app.push(version("3"));
    update().exits(2);
    assertOnlyWebRuns("3");
    app.push(version("4"));
    update("--probation=5s").exits(2);
    Lab.write(shared.resolve("crash-4"), "");
    awaitEndOfProbation();

    update().exits(6);

    assertOnlyWebRuns("3");
  }

  @Test
  void whatSomeoneDoesByHandIsNoFailure() {
    String exitsWithOneOnTerm =
        "trap 'exit 1' TERM; until test -e /shared/done-$NAME; do sleep 0.3 & wait; done";
    app.push(app.image("1"));
    List<String> names = List.of("stopped", "killed", "restarted", "job", "removed");
    names.forEach(name -> run(name, "--env=NAME=" + name, "--volume=" + shared + ":/shared"));
    app.push(app.image("2").running(exitsWithOneOnTerm));
    update().exits(2);

    engine.docker("stop", "stopped");
    engine.docker("kill", "killed");
    engine.docker("restart", "restarted");
    engine.docker("restart", "restarted");
    engine.docker("rm", "--force", "removed");
    Lab.write(shared.resolve("done-job"), "");
    engine.docker("wait", "job");

    assertThatImage(assertQuiet()).is("current");
    engine.restart();
    assertThatImage(assertQuiet()).is("current");
  }

  @Test
  void aCrashWhileTheAgentUpdatesAnotherImageOnlyStartsTheContainerAgain() {
    deployBadVersion();
    TestRepository database = repository();
    database.push(database.image("1"));
    engine.run("db", database.latest(), "--network=none");
    database.push(database.image("2"));
    afterFirst(
        proxyEngine(),
        STOP,
        () -> {
          crash("all");
          Unchecked.run(() -> Files.delete(shared.resolve("crash-all")));
        });
    agent.run("sync", "--restart", database.latest()).succeeds();

    assertThat(update().exits(2).image().path("changes").toString()).contains("started web");

    assertThat(engine.versionServedBy("web")).isEqualTo("2");
    crash("2");
    assertThatImage(update().exits(6)).failedWith("unhealthy", "quarantined");
  }

  @Test
  void aProbeThatFailsWhileTheContainerIsBeingStoppedIsNoFailure() {
    runFirstVersion();
    app.push(
        app.image("2").running("trap 'echo >/draining' TERM; while true; do sleep 1 & wait; done"));
    update("--probe={exec: [test, '!', -e, /draining]}").exits(2);

    engine.docker("kill", "--signal=TERM", "web");
    Lab.await("the signal")
        .until(() -> engine.tryDocker("exec", "web", "cat", "/draining").status() == 0);

    assertThatImage(update().exits(0)).is("current");
  }

  @Test
  void aSingleCrashThatRecoversIsNoFailure() {
    runFirstVersion("--restart=always", "--volume=" + shared + ":/shared");
    app.push(
        app.image("2")
            .running(
                "trap 'exit 0' TERM; until rm /shared/once; do sleep 0.3 & wait; done; exit 3"));
    update().exits(2);

    Lab.write(shared.resolve("once"), "");
    Lab.await("the restart").until(() -> engine.container("web").path("RestartCount").asInt() == 1);

    assertThatImage(assertQuiet()).is("current");
  }

  @Test
  void aLastingUnhealthyStateAndAFailingProbeAreRolledBack() {
    app.push(app.image("1").healthyIf("true"));
    run("web");
    app.push(app.image("2").healthyIf("test ! -e /sick"));
    update().exits(2);
    write("web", "/sick", "");
    Lab.await("unhealthy")
        .until(
            () -> engine.container("web").at("/State/Health/Status").asText().equals("unhealthy"));
    assertThatImage(update().exits(6))
        .failedWith("unhealthy", "fails its health check", "quarantined");

    app.push(app.image("3"));
    update("--probe={exec: [sh, -c, 'test ! -e /sick || cat /sick /missing']}", "--settle=1s")
        .exits(2);
    write("web", "/sick", "no database");

    assertThatImage(update().exits(6)).failedWith("unhealthy", "fails its probe", "quarantined");

    assertOnlyWebRuns("1");
    assertThat(agent.json("history").json().at("/events/3/log_lines").toString())
        .contains("probe: no database");
  }

  @Test
  void anOutOfMemoryKillIsRolledBack() {
    runFirstVersion("--memory=16m", "--memory-swap=16m");
    app.push(
        app.image("2")
            .running(
                "trap 'exit 0' TERM; until test -e /grow; do sleep 0.3 & wait; done; x=x; while"
                    + " true; do x=$x$x; done"));
    update().exits(2);
    engine.tryDocker("exec", "web", "sh", "-c", "echo >/grow");
    engine.docker("wait", "web");

    assertThatImage(update().exits(6)).failedWith("unhealthy", "lack of memory", "quarantined");

    assertOnlyWebRuns("1");
  }

  @Test
  void ifThePreviousContentFailsTooTheNewOneIsOnlyHeld() throws IOException {
    deployBadVersion();
    crash("all");

    update("--settle=1s");
    Lab.await("the previous content exits")
        .until(() -> !engine.container("web").at("/State/Running").asBoolean());
    assertThatImage(update()).is("held", "retry");
    Files.delete(shared.resolve("crash-all"));
    Lab.await("the start")
        .until(
            () ->
                update().status() < 4 && engine.container("web").at("/State/Running").asBoolean());

    assertOnlyWebRuns("1");
    assertThatImage(assertQuiet()).is("held", "retry");
  }

  @Test
  void withRollbackOffAFailureIsReportedUntilSomeoneGoesBack() {
    app.push(version("1"));
    run("web", "--volume=" + shared + ":/shared");
    app.push(version("2"));
    update("--no-rollback").exits(2);
    crash("2");

    assertThatImage(update().exits(4)).failedWith("unhealthy", "rollback is off", "quarantined");

    assertThatImage(update().exits(4)).failedWith("unhealthy", "web is down");
    assertThat(agent.run("check").exits(1).stdout())
        .contains("web (down)")
        .doesNotContain("up to date");
    assertThat(agent.stateDirectory().resolve("fact.json"))
        .content()
        .contains("\"down_workloads\":[\"web\"]");
    JsonNode verdict = agent.api().converge("{'image':'%s'}", app.latest()).is("in_sync").json();
    assertThat(verdict.path("failure_after_run").asText()).contains("web is down");
    agent.run("rollback", app.latest()).succeeds();
    assertOnlyWebRuns("1");
    assertQuiet();
  }

  @OnBothStores(byDefault = ImageStore.CLASSIC)
  void twoBadVersionsInARowGoBackToTheLastGoodOneEvenAfterAPrune() {
    deployBadVersion();
    app.push(version("3"));
    update().exits(2);
    engine.prune(true);

    crash("3");
    agent.run("sync", "--offline", app.latest()).exits(1);
    assertOnlyWebRuns("2");
    crash("2");
    agent.run("sync", "--offline", app.latest()).exits(1);

    assertOnlyWebRuns("1");
  }

  @OnBothStores(byDefault = ImageStore.CONTAINERD)
  void aRollbackNeedsNeitherOfTheImagesThatAPruneHasRemoved() {
    deployBadVersion("--rm");
    crash("2");
    Lab.await("the engine has removed it").until(() -> engine.containerNames().isEmpty());
    engine.prune(true);
    app.deleteManifest(version("2"));

    assertThat(agent.run("sync", "--offline").exits(1).output()).contains("rolled back");

    assertOnlyWebRuns("1");
  }

  @Test
  void thePreviousImageIsPulledAgainAlsoIfAPruneRemovedItsDigestWhileItRan() {
    deployBadVersion();
    engine.docker("tag", app.latest(), "second:name");
    engine.prune(true);
    app.push(version("3"));
    update().exits(2);
    engine.prune(true);
    crash("3");

    assertThatImage(update()).failedWith("unhealthy", "rolled back");

    assertOnlyWebRuns("2");
  }

  @Test
  void aPushedFixOrARollbackStartsWhatTheBadImageKilled() {
    deployBadVersion();
    crash("2");
    app.push(version("3"));
    update("--probation=0s").exits(2);
    assertOnlyWebRuns("3");

    crash("3");
    agent.run("rollback", app.latest()).succeeds();

    assertOnlyWebRuns("1");
  }

  @OnBothStores(byDefault = ImageStore.CONTAINERD)
  void aPullByHandDoesNotUndoARollback() {
    deployBadVersion();
    agent.run("rollback", app.latest()).succeeds();
    engine.docker("pull", app.latest());
    assertThatImage(agent.json("check"))
        .is("held", "quarantined")
        .explains("the local tag has quarantined content");
    String id = engine.containerId("web");

    update().exits(2);

    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
    assertThat(engine.containerId("web")).isEqualTo(id);
    engine.docker("rm", "--force", "web");
    run("web", "--pull=always");
    assertThat(agent.run("check").stdout()).contains("web (quarantined, stale)");
    update().exits(2);
    assertOnlyWebRuns("1");
  }

  @Test
  void underPuppetADeclaredDigestGetsOneTryAndEachLaterRunWarns() {
    app.push(version("1"));
    run("web", "--volume=" + shared + ":/shared");
    String resource = "{'image':'%s','containers':['web'],'ensure':'%s'}";
    for (TestImage bad : List.of(exiting("2"), version("3"))) {
      String digest = app.push(bad).digest();
      if (bad.equals(version("3"))) {
        agent.api().converge(resource, app.latest(), digest).is("change");
        crash("3");
      }
      agent
          .api()
          .converge(resource, app.latest(), digest)
          .is("fail")
          .says("rolled back", "quarantined");
      String id = engine.containerId("web");

      for (int run = 0; run < 2; run++) {
        assertThat(agent.api().converge(resource, app.latest(), digest).is("in_sync").warnings())
            .singleElement()
            .asString()
            .contains("quarantined");
      }

      assertThat(engine.containerId("web")).isEqualTo(id);
      assertOnlyWebRuns("1");
    }
    assertThat(agent.json("history").json().findValues("log_lines"))
        .hasSize(2)
        .allMatch(lines -> lines.toString().contains("last words"));
  }

  /** Runs version 1, updates it to version 2, and returns the digest of that. */
  private String deployBadVersion(String... options) {
    app.push(version("1"));
    run(
        "web",
        Stream.concat(Stream.of("--volume=" + shared + ":/shared"), Stream.of(options))
            .toArray(String[]::new));
    String digest = app.push(version("2")).digest();
    update().exits(2);
    return digest;
  }

  private TestImage version(String version) {
    return app.image(version).crashingOnceExists("/shared/crash-" + version, "/shared/crash-all");
  }

  /** Returns once the container is stopped or gone, or has crashed twice. */
  private void crash(String version) {
    Lab.write(shared.resolve("crash-" + version), "");
    Lab.await("the crash")
        .until(
            () ->
                engine
                    .tryDocker("inspect", "--format={{.State.Status}} {{.RestartCount}}", "web")
                    .stdout()
                    .strip()
                    .matches("|exited 0|restarting ([3-9]|\\d\\d)"));
  }

  private void awaitEndOfProbation() {
    JsonNode until = agent.json("check").image().path("probation_until");
    Instant end =
        (until.isTextual() ? Instant.parse(until.asText()) : Instant.now()).plusSeconds(1);
    Lab.await("the end of the probation").until(() -> Instant.now().isAfter(end));
  }
}
