package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Artifact;
import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import io.github.dockerdigest.lab.WireRequest;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Which containers are restarted, and how often. */
@Order(2)
class RestartIT extends RestartTest {

  @OnBothStores
  void eachContainerOfTheTagIsRestartedOnceAndAPinnedOneStays() {
    runFirstVersion();
    engine.run("implicit", app.name(), "--network=none");
    String pin = app.latest() + "@" + app.image("1").digest();
    String pinned = engine.docker("create", "--name=pinned", pin);
    assertQuiet();
    app.push(app.image("2"));
    ScriptedServer proxy = proxyEngine();

    agent.run("sync", "--restart").succeeds();

    assertThat(proxy.requests()).filteredOn(request -> request.line().matches(START)).hasSize(2);
    assertThat(engine.containerNames()).containsExactlyInAnyOrder("web", "implicit", "pinned");
    assertThat(engine.containerId("pinned")).isEqualTo(pinned);
    assertThat(List.of("web", "implicit")).extracting(engine::versionServedBy).containsOnly("2");
    assertThatImage(update()).is("current").hasContainers(Map.of("web", false, "implicit", false));
    assertThat(app.requestsDuring(this::assertQuiet)).containsExactly("HEAD manifests/latest");
  }

  @OnBothStores
  void aPullByHandLeadsToOneRestartAndNoFurtherPull() {
    runFirstVersion();
    app.push(app.image("2"));
    engine.docker("pull", app.latest());
    ScriptedServer proxy = proxyEngine();

    assertThat(app.engineRequestsDuring(() -> update().exits(2))).isEmpty();

    assertThat(proxy.requests()).filteredOn(request -> request.line().matches(START)).hasSize(1);
    assertOnlyWebRuns("2");
    assertQuiet();
  }

  @OnBothStores
  void aMoveOfMetadataRestartsNothingEvenAfterAPullByHand() {
    TestImage image = app.image("1");
    app.push(TestIndex.of(image, image.foreign()).attested("a"));
    run("web");

    for (Artifact moved :
        List.of(
            TestIndex.of(image, image.foreign()).attested("b"),
            TestIndex.of(image, app.image("2").foreign()),
            image.recompressed())) {
      app.push(moved);
      assertQuiet();
      engine.docker("pull", app.latest());
      assertQuiet();
    }
  }

  @Test
  void newContentOnRecompressedLayersGoesOutAndSoDoesTheNext() {
    use(ImageStore.CONTAINERD);
    runFirstVersion();

    for (String version : List.of("2", "3")) {
      app.push(app.image(version).recompressed());
      update().exits(2);
      assertOnlyWebRuns(version);
      assertQuiet();
    }
  }

  @Test
  void theLabelKeepsAContainerOutUnlessItIsNamed() {
    String id = runFirstVersion("--label=docker-digest.enable=false");
    app.push(app.image("2"));
    update().exits(2);
    agent.api().converge("{'image':'%s','containers':['*']}", app.latest()).is("in_sync");
    assertThat(engine.containerId("web")).isEqualTo(id);

    String unnamed = engine.docker("create", "--name=unnamed", app.latest());
    app.push(app.image("3"));
    assertThat(agent.run("sync", app.latest(), "--container=wbe").exits(1).stderr())
        .contains("wbe");
    agent.run("sync", app.latest(), "--container=web").succeeds();

    assertThat(engine.versionServedBy("web")).isEqualTo("3");
    assertThat(engine.containerId("unnamed")).isEqualTo(unnamed);
  }

  @Test
  void aStoppedContainerIsReplacedOnlyIfItIsNamedAndIsNotStarted() {
    String id = runFirstVersion();
    engine.docker("stop", "web");
    app.push(app.image("2"));

    assertThat(update().exits(2).image().path("containers"))
        .containsExactly(Lab.json("{'name':'web','stale':true,'skipped':true,'state':'exited'}"));
    agent.api().converge("{'image':'%s','containers':['*']}", app.latest()).is("in_sync");
    agent.run("check", "--detailed-exitcodes").exits(0);
    assertThat(agent.api().ask("{'op':'facts'}").findPath("stale_containers").toString())
        .isEqualTo("[]");
    assertThat(engine.containerId("web")).isEqualTo(id);

    agent.api().plan("{'image':'%s','containers':['web']}", app.latest()).is("change");
    agent.run("check", "--detailed-exitcodes").exits(2);
    assertThat(update("--container=web").exits(2).image().path("changes").toString())
        .contains("replaced web, which stays stopped")
        .doesNotContain("restarted");

    assertThat(engine.container("web").at("/State/Status").asText()).isEqualTo("created");
    engine.docker("start", "web");
    assertOnlyWebRuns("2");
  }

  @Test
  void aRestartingContainerAndAStoppedOneThatJoinsAnotherStillMove() {
    runFirstVersion();
    engine.docker("create", "--name=joiner", "--network=container:web", app.latest());
    app.push(exiting("crashing"));
    engine.docker("pull", app.latest());
    engine.docker(
        "run", "--detach", "--name=loop", "--network=none", "--restart=always", app.latest());
    Lab.await("the crash loop")
        .until(() -> engine.container("loop").at("/State/Restarting").asBoolean());
    app.push(app.image("2"));

    update().exits(2);

    engine.docker("start", "joiner");
    assertThat(List.of("web", "loop", "joiner"))
        .extracting(engine::versionServedBy)
        .containsOnly("2");
  }

  @Test
  void puppetsListOfContainersLimitsTheCommandLine() {
    String id = runFirstVersion();
    run("other");
    agent.api().converge("{'image':'%s','containers':[]}", app.latest()).is("in_sync");
    app.push(app.image("2"));

    update().exits(2);
    assertThat(List.of("web", "other")).extracting(engine::versionServedBy).containsOnly("1");

    agent.api().plan("{'image':'%s','containers':['other']}", app.latest()).is("change");
    update().exits(2);
    assertThat(engine.versionServedBy("other")).isEqualTo("2");
    assertThat(engine.containerId("web")).isEqualTo(id);

    agent.api().converge("{'image':'%s'}", app.latest());
    update().exits(2);
    assertThat(engine.versionServedBy("web")).isEqualTo("2");
  }

  @Test
  void aPausedContainerHoldsBackOnlyItselfAndThoseTiedToIt() {
    runFirstVersion();
    String paused = run("paused");
    String joiner = engine.run("joiner", app.latest(), "--network=container:paused");
    engine.docker("pause", "paused");
    app.push(app.image("2"));
    ScriptedServer proxy = proxyEngine();

    assertThat(changes(update("--dry-run").exits(6)))
        .contains("would restart web")
        .doesNotContain("paused", "joiner");
    assertThat(proxy.requests()).noneMatch(WireRequest::mutates);
    Ran partly = update().exits(6);

    assertThatImage(partly).failedWith("config", "container paused", "unpause");
    assertThat(changes(partly)).contains("restarted web").doesNotContain("paused", "joiner");
    assertThat(engine.versionServedBy("web")).isEqualTo("2");
    assertThat(List.of("paused", "joiner"))
        .extracting(engine::containerId)
        .containsExactly(paused, joiner);
    assertThat(proxy.requestsDuring(() -> update().exits(4))).noneMatch(WireRequest::mutates);

    engine.docker("unpause", "paused");
    update().exits(2);
    engine.docker("pause", "paused");
    assertThatImage(agent.json("rollback", app.latest()).exits(1)).failedWith("config", "paused");
    assertThat(List.of("web", "joiner"))
        .extracting(engine::versionServedBy)
        .containsExactly("1", "2");
  }

  @Test
  void aJobThatEndsDuringThePullIsLeftAloneAndOneThatEndsAfterItsGateIsNoFailure() {
    app.push(app.image("1"));
    String early = run("early");
    run("job");
    String web = run("web");
    app.push(app.image("2"));
    ScriptedServer proxy = proxyEngine();
    afterFirst(proxy, "POST /images/create.*", () -> engine.docker("stop", "early"));
    afterFirst(proxy, "POST /containers/" + web + "/stop.*", () -> engine.docker("stop", "job"));

    assertThat(changes(update().exits(2)))
        .contains("restarted job", "restarted web")
        .doesNotContain("early");

    assertThat(engine.containerId("early")).isEqualTo(early);
    assertThat(engine.container("job").at("/State/Status").asText()).isEqualTo("exited");
    assertQuiet();
  }

  @Test
  void aContainerFromCreateAndStartIsNotTakenForOneThatALoopRestartsAndKeepsItsIdFile() {
    app.push(app.image("1"));
    Path idFile = agent.home().resolve("cid");
    String id =
        engine.docker(
            "create", "--name=created", "--network=none", "--cidfile=" + idFile, app.latest());
    engine.docker("start", "created");
    app.push(app.image("2"));
    ScriptedServer proxy = proxyEngine();

    update().exits(2);

    // To wait for a loop is to ask for the container of that name again and again.
    assertThat(
            proxy.requests().stream()
                .map(WireRequest::line)
                .dropWhile(line -> !line.contains(id + "/stop"))
                .takeWhile(line -> !line.contains("/rename")))
        .filteredOn(line -> line.startsWith("GET /containers/created/json"))
        .hasSize(1);
    assertThat(engine.versionServedBy("created")).isEqualTo("2");
    assertThat(idFile).hasContent(engine.containerId("created"));
  }

  @OnBothStores(byDefault = ImageStore.CLASSIC)
  void twoRunsAtOnceRestartItOnce() {
    runFirstVersion();
    app.push(app.image("2"));
    ScriptedServer proxy = proxyEngine();
    CountDownLatch bothLooking = new CountDownLatch(2);
    app.front()
        .on(
            request -> request.fromAgent() && request.line().endsWith("/manifests/latest"),
            request -> {
              bothLooking.countDown();
              bothLooking.await(5, TimeUnit.SECONDS);
              return app.front().forward(request);
            });

    List<Child> runs = List.of(agent.start(updateCommand()), agent.start(updateCommand()));

    assertThat(runs).extracting(run -> run.finish().status()).containsExactlyInAnyOrder(0, 2);
    assertThat(proxy.requests()).filteredOn(request -> request.line().matches(START)).hasSize(1);
    assertOnlyWebRuns("2");
  }

  @Test
  void aStaleContainerPutsItsResourceOutOfSync() {
    runFirstVersion();
    String resource = "{'image':'%s','containers':['web','not-yet']}";
    agent.api().converge(resource, app.latest()).is("in_sync");
    app.push(app.image("2"));
    engine.docker("pull", app.latest());

    agent.api().converge(resource, app.latest()).is("change").says("web");

    assertOnlyWebRuns("2");
    agent.api().converge(resource, app.latest()).is("in_sync");
  }

  private static String changes(Ran ran) {
    return ran.image().path("changes").toString();
  }
}
