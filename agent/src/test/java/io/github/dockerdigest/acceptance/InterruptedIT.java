package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedEngine;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestRepository;
import io.github.dockerdigest.lab.WireRequest;
import io.github.dockerdigest.lab.WireResponse;
import io.github.dockerdigest.plan.JournalEntry;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.state.Journal;
import io.github.dockerdigest.state.RecordCache;
import io.github.dockerdigest.state.State;
import java.time.Clock;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The engine restarts, or the world moves on, in the middle of an update. */
@Order(2)
class InterruptedIT extends RestartTest {

  @OnBothStores(byDefault = ImageStore.CONTAINERD)
  void theEngineRestartsWhileTheServiceIsDownAndAgainAtTheGate() {
    prepare("--restart=no");
    ScriptedServer proxy = proxyEngine();
    restartEngineAfterFirst(proxy, STOP);
    restartEngineAfterFirst(proxy, START);

    update().exits(2);

    assertThat(proxy.requests()).filteredOn(request -> request.line().matches(START)).hasSize(2);
    assertOneMoreRunRepairs();
  }

  @OnBothStores(byDefault = ImageStore.CLASSIC)
  void theEngineRestartsDuringARollback() {
    prepare("--restart=no");
    String id = engine.containerId("web");
    app.push(exiting("3"));
    restartEngineAfterFirst(proxyEngine(), "DELETE /containers/.*");

    update().exits(4);

    assertOnlyWebRuns("1");
    assertThat(engine.containerId("web")).isEqualTo(id);
    assertThat(read("web", "/data/file")).isEqualTo("kept");
  }

  @Test
  void theEngineRestartsOnceTheGateIsPassed() {
    prepare("--restart=no");
    // A POST, which the client does not repeat by itself, and which comes once the old one is gone.
    agent.env("DOCKER_DIGEST_KEEP", "0");
    ScriptedServer proxy = proxyEngine();
    proxy.on(
        "DELETE /containers/.*",
        request -> {
          restartEngineAfterFirst(proxy, "POST /images/.*/tag.*");
          return proxy.forward(request);
        });

    update().exits(2);

    assertOnlyWebRuns("2");
  }

  @Test
  void theEngineRestartsWhileAnAutoRemovedContainerIsGone() {
    prepare("--rm");
    restartEngineAfterFirst(proxyEngine(), STOP);

    update();

    assertOneMoreRunRepairs();
  }

  @ParameterizedTest
  @ValueSource(strings = {"always", "on-failure"})
  void afterAKillAndARebootTheOldContainerDoesNotRunBesideTheNewOne(String policy) {
    prepare("--restart=" + policy, "--stop-signal=KILL");
    String old = engine.containerId("web");
    killAfterFirst(START);
    engine.restart();

    assertThat(engine.container(old).at("/State/Status").asText()).isEqualTo("exited");
    assertOneMoreRunRepairs();
  }

  @Test
  void aRebootAfterTheGateAndAKillDoesNotLeaveTheServiceDown() {
    prepare("--restart=no");
    killAfterFirst("DELETE /containers/.*");
    engine.restart();

    assertOneMoreRunRepairs();
  }

  @Test
  void aContainerThatSomeoneHasSinceCreatedByHandStaysAndIsNotReportedAsUpdated() {
    prepare("--restart=no");
    killAfterFirst(STOP);
    app.push("own", app.image("own"));
    engine.docker("rm", "web");
    engine.run("web", app.tag("own"), "--network=none");

    assertThatImage(update().exits(4)).failedWith("config", "someone else", "web");

    assertOnlyWebRuns("own");
    assertThat(agent.json("history").json().at("/events/0/action").asText()).isEqualTo("failed");
    assertThatImage(assertQuiet()).is("current");
  }

  @Test
  void anAutoRemovedContainerThatGoesDuringTheRepairIsMadeAgain() {
    prepare("--rm");
    killAfterFirst(START);
    String successor = engine.containerId("web");
    ScriptedServer proxy = proxyEngine();
    proxy.on(
        "GET /containers/web/json.*",
        request -> {
          proxy.clearScript();
          WireResponse stillThere = proxy.forward(request);
          engine.docker("rm", "--force", successor);
          return stillThere;
        });

    update().exits(2);

    assertOnlyWebRuns("2");
    assertThat(read("web", "/data/file")).isEqualTo("kept");
  }

  @Test
  void checkAndADryRunLeaveTheRepairToARunThatMayChangeThings() {
    prepare("--restart=no");
    killAfterFirst(STOP);
    ScriptedServer proxy = proxyEngine();

    assertThatImage(agent.json("check").exits(1))
        .is("unknown")
        .failedWith("engine", "interrupted", "web may be down");
    update("--dry-run").exits(4);
    assertThat(proxy.requests()).noneMatch(WireRequest::mutates);

    TestRepository other = repository();
    other.push(other.image("1"));
    app.close();
    agent.run("sync", other.latest()).succeeds();
    assertOnlyWebRuns("2");
  }

  @ParameterizedTest
  @CsvSource({"--restart=always, 2", "--rm, 1"})
  void aJournalOfTheFirstReleaseIsFinishedOrUndone(String option, String version) {
    prepare(option);
    app.push(version.equals("2") ? app.image("2") : exiting("2"));
    killAfterFirst(STOP);
    rewriteJournalAsTheFirstRelease(option.equals("--rm"));

    update().exits(version.equals("2") ? 2 : 4);

    assertOnlyWebRuns(version);
    assertThat(read("web", "/data/file")).isEqualTo("kept");
  }

  @Test
  void aJournalOfTheFirstReleaseWhoseContainersAreGoneFailsOnceAndBlocksNothing() {
    prepare("--restart=no");
    killAfterFirst(STOP);
    rewriteJournalAsTheFirstRelease(false);
    engine.prune(false);

    assertThatImage(update().exits(4)).failedWith("config", "removed container web");

    assertQuiet();
  }

  private void rewriteJournalAsTheFirstRelease(boolean autoRemove) {
    Journal journal =
        new State(agent.stateDirectory(), Clock.systemUTC(), new RecordCache()).journal();
    Update update = journal.unfinished().get(0);
    ObjectNode notes = update.workloads().get(0).notes();
    String volume = notes.at("/mounts/0/Name").asText();
    notes
        .withObject("/request/HostConfig")
        .putArray("Mounts")
        .add(Lab.json("{'Type':'volume','Source':'%s','Target':'/data'}", volume));
    notes.retain("old", "attached", "restart_policy", autoRemove ? "request" : "old");
    journal.save(
        new JournalEntry(update, List.of(), JournalEntry.Phase.UPDATING, 2, null, List.of()));
  }

  @Test
  void aPuppetRunRepairsAndReportsIt() {
    prepare("--restart=no");
    killAfterFirst("POST /containers/\\w+/rename.*");
    String resource = "{'image':'%s','containers':['web']}";

    agent.api().converge(resource, app.latest()).is("change");

    assertOnlyWebRuns("2");
    agent.api().converge(resource, app.latest()).is("in_sync");
  }

  @Test
  void aFullEngineLeavesTheOldContainerAndQuarantinesNothing() {
    prepare("--restart=no");
    String id = engine.containerId("web");
    ScriptedServer proxy = proxyEngine();
    proxy.on(
        "POST /containers/create.*",
        request -> ScriptedEngine.error(500, "no space left on device"));

    assertThatImage(agent.json("sync", "--restart").exits(1)).failedWith("engine", "no space left");

    assertThat(engine.containerId("web")).isEqualTo(id);
    assertOnlyWebRuns("1");
    proxy.clearScript();
    assertOneMoreRunRepairs();
  }

  private void prepare(String... options) {
    runFirstVersion(
        Stream.concat(Stream.of(options), Stream.of("--volume=/data")).toArray(String[]::new));
    write("web", "/data/file", "kept");
    app.push(app.image("2"));
  }

  private void killAfterFirst(String regex) {

    Ran ran =
        agent.killedAt(
            proxyEngine(), request -> request.line().matches(regex), true, updateCommand());
    assertThat(ran).matches(Ran::wasKilled);
  }

  private void assertOneMoreRunRepairs() {
    agent.run("sync", "--restart", app.latest()).succeeds();

    assertOnlyWebRuns("2");
    assertThat(read("web", "/data/file")).isEqualTo("kept");
    assertQuiet();
  }
}
