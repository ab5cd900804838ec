package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestRepository;
import java.net.URLEncoder;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Independent updates run at the same time, and pulls hold no lock. */
class ParallelIT extends RestartTest {
  private final TestRepository other = repository();

  @BeforeEach
  void runTwoImages() {
    runFirstVersion();
    other.push(other.image("1"));
    engine.run("api", other.latest(), "--network=none");
  }

  @Test
  void updatesOverlapAndOneThatFailsIsBlamedOnlyAfterFailingAlone() {
    app.push(app.image("2"));
    other.push(other.image("2").exiting());
    stopBothTogether();

    Ran ran = agent.json("sync", app.latest(), other.latest(), "--restart").exits(1);

    assertThatImage(ran.images().get(0)).is("current");
    assertThatImage(ran.images().get(1))
        .is("held", "quarantined")
        .failedWith("unhealthy", "rolled back");
    assertThat(engine.versionServedBy("web") + engine.versionServedBy("api")).isEqualTo("21");
    assertThat(actions(other)).containsExactly("rolled_back", "rolled_back");
    assertThat(engine.containerNames()).containsExactlyInAnyOrder("web", "api");
  }

  @Test
  void aGoodImageThatFailsOnlyBesideOthersIsDeployedInTheSameRun() {
    app.push(app.image("2"));
    other.push(other.image("2").healthyIf("! test -e /data/busy"));
    engine.docker("rm", "--force", "api");
    engine.run("api", other.latest(), "--network=none", "--volume=data:/data");
    write("api", "/data/busy", "");
    ScriptedServer proxy = stopBothTogether();
    // Only a rollback reads the failed container's log.
    afterFirst(
        proxy,
        "GET /containers/\\w+/logs.*",
        () -> engine.docker("exec", "api", "rm", "/data/busy"));

    agent.json("sync", "--restart").succeeds();

    assertThat(engine.versionServedBy("web") + engine.versionServedBy("api")).isEqualTo("22");
    assertThat(actions(other)).containsExactly("rolled_back", "updated");
  }

  @Test
  void duringAStalledPullAnotherImageUpdatesAndRollsBack() {
    app.push(app.image("2"));
    other.push(other.image("2"));
    CountDownLatch resume = new CountDownLatch(1);
    ScriptedServer proxy = stallPullsOfTheOther(resume);

    CompletableFuture<Ran> sync = Threads.start(() -> agent.json("sync", "--restart"));
    Lab.await("the update").until(() -> actions(app).contains("updated"));
    agent.run("rollback", app.latest(), "--lock-timeout=20s").succeeds();
    agent.run("unquarantine", other.latest(), "--lock-timeout=0s").succeeds();

    assertThat(sync).isNotDone();
    assertThat(engine.versionServedBy("web")).isEqualTo("1");
    resume.countDown();
    Threads.join(sync).succeeds();
    assertThat(engine.versionServedBy("web") + engine.versionServedBy("api")).isEqualTo("12");
    assertThat(proxy.requests())
        .filteredOn(request -> request.line().contains("/images/create"))
        .hasSize(2);
  }

  @Test
  void theResidentAgentKeepsUpdatingDuringAStalledPull() {
    other.push(other.image("2"));
    CountDownLatch resume = new CountDownLatch(1);
    ScriptedServer proxy = stallPullsOfTheOther(resume);
    agent.start("serve", "--action=restart", "--tag-resolution-interval=300ms");
    Lab.await("the pull")
        .until(
            () ->
                proxy.requests().stream()
                    .anyMatch(request -> request.line().contains("/images/create")));

    app.push(app.image("2"));

    Lab.await("the update").until(() -> actions(app).contains("updated"));
    assertThat(actions(other)).isEmpty();
    resume.countDown();
    Lab.await("the stalled update").until(() -> actions(other).contains("updated"));
  }

  @Test
  void aRunThatWaitsSaysWhatForAndATerminalShowsProgress() {
    app.push(app.image("2"));
    ScriptedServer proxy = proxyEngine();
    AtomicReference<Ran> second = new AtomicReference<>();
    afterFirst(
        proxy, STOP, () -> second.set(agent.json("sync", "--container=web", "--lock-timeout=1s")));

    Ran first = agent.onTerminal().run("sync", "--container=web").succeeds();

    assertThat(first.stderr()).contains("pulling ", "updating web");
    assertThat(second.get().stderr())
        .contains("waiting for another docker-digest run", app.latest());
    assertThat(second.get().image().at("/error/code").asText()).isEqualTo("lock_timeout");
  }

  private ScriptedServer stallPullsOfTheOther(CountDownLatch resume) {
    ScriptedServer proxy = proxyEngine();
    String name = URLEncoder.encode(other.path(), UTF_8) + "&";
    return proxy.on(
        request ->
            request.line().contains("/images/create")
                && request.line().replace("/", "%2F").contains(name),
        request -> {
          resume.await();
          return proxy.forward(request);
        });
  }

  private List<String> actions(TestRepository repository) {
    return agent
        .json("history", repository.latest())
        .json()
        .path("events")
        .findValuesAsText("action");
  }

  /** Neither update can stop its container before the other tries to. */
  private ScriptedServer stopBothTogether() {
    ScriptedServer proxy = proxyEngine();
    CountDownLatch both = new CountDownLatch(2);
    return proxy.on(
        STOP,
        request -> {
          both.countDown();
          both.await();
          return proxy.forward(request);
        });
  }
}
