package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import io.github.dockerdigest.lab.WireRequest;
import io.github.dockerdigest.lab.WireResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No failure of a new image leaves a service down. */
@Order(2)
class BadImageIT extends RestartTest {

  @OnBothStores(byDefault = ImageStore.CONTAINERD)
  void eachKindIsRolledBackAndHeldUntilAGoodPush() {
    String id = runFirstVersion();

    assertRolledBack(id, exiting("exits"), "status 3");
    assertRolledBack(id, app.image("sick").healthyIf("false"), "health check");
    assertRolledBack(
        id, app.image("slow").healthyIf("sleep 60"), "200ms", "--health-timeout=200ms");
    assertRolledBack(id, app.image("broken").with("{'Entrypoint':['/missing']}"), "/missing");
    assertRolledBack(id, app.image("empty").with("{'Cmd':null}"), "web gets no command");

    app.push(app.image("2"));
    update().exits(2);
    assertOnlyWebRuns("2");
  }

  @OnBothStores(byDefault = ImageStore.CLASSIC)
  void withoutAHealthCheckACrashLoopDoesNotPassForStayingUp() {
    // The old container passes by its health check, so only the new one has to settle.
    app.push(app.image("1").healthyIf("true"));
    String id = run("web", "--restart=always");
    app.push(app.image("2").running("sleep 0.2; exit 3"));

    assertThatImage(update("--settle=60s").exits(4)).failedWith("unhealthy", "exited");

    assertOnlyWebRuns("1");
    assertThat(engine.container(id).at("/HostConfig/RestartPolicy/Name").asText())
        .isEqualTo("always");
  }

  @Test
  void theGateWaitsForAHealthCheckToPass() {
    runFirstVersion("--health-retries=100");
    app.push(
        app.image("2")
            .running("sleep 0.4; echo >/ready; " + TestImage.WAIT)
            .healthyIf("test -e /ready"));

    update().exits(2);

    assertThat(engine.container("web").at("/State/Health/Status").asText()).isEqualTo("healthy");
  }

  @Test
  void whereALaterContainerFailsTheEarlierOnesGoBackToo() {
    app.push(app.image("1"));
    Map<String, String> ids = new TreeMap<>();
    ids.put("first", run("first"));
    ids.put("second", run("second", "--env=FRAGILE=1"));
    ids.put("third", run("third"));
    app.push(app.image("2").exitingIfSet("FRAGILE"));
    ScriptedServer proxy = proxyEngine();

    assertThatImage(agent.json("sync", "--restart").exits(1))
        .failedWith("unhealthy", "container second");

    assertThat(engine.containerNames()).containsExactlyInAnyOrderElementsOf(ids.keySet());
    ids.forEach((name, id) -> assertThat(engine.containerId(name)).isEqualTo(id));
    assertThat(ids.keySet()).extracting(engine::versionServedBy).containsOnly("1");
    assertThat(proxy.requests())
        .extracting(WireRequest::line)
        .anyMatch(line -> line.contains(ids.get("first") + "/stop"))
        .noneMatch(line -> line.contains(ids.get("third") + "/stop"));
  }

  @OnBothStores(byDefault = ImageStore.CONTAINERD)
  void oneThatWasPulledByHandIsRolledBackAndHeldUnderAnyDigest() {
    runFirstVersion();
    app.push(TestIndex.of(exiting("2")).attested("a"));
    engine.docker("pull", app.latest());

    update().exits(4);

    assertOnlyWebRuns("1");
    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
    assertThatImage(assertQuiet()).is("held", "quarantined");
    app.push(TestIndex.of(exiting("2").recompressed()).attested("b"));
    assertThatImage(assertQuiet()).is("held", "quarantined");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--restart", "--container=forgotten"})
  void aStragglerThatFailsTakesNobodyBackWithIt(String selection) {
    app.push(app.image("0"));
    String straggler = run("forgotten", "--env=FRAGILE=1");
    app.push(app.image("2").exitingIfSet("FRAGILE"));
    engine.docker("pull", app.latest());
    String web = run("web");

    agent.run("sync", app.latest(), selection).exits(1);

    assertQuiet();
    assertThat(engine.versionOf(app.latest())).isEqualTo("2");
    assertThat(engine.containerId("web")).isEqualTo(web);
    assertThat(engine.containerId("forgotten")).isEqualTo(straggler);
    assertThat(engine.versionServedBy("forgotten")).isEqualTo("0");
  }

  @Test
  void aStaleAutoRemovedContainerThatFailsGoesBackAlone() {
    app.push(app.image("0"));
    run("forgotten", "--env=FRAGILE=1", "--rm");
    app.push(app.image("2").exitingIfSet("FRAGILE"));
    engine.docker("pull", app.latest());
    String web = run("web");

    update().exits(4);

    assertQuiet();
    assertThat(engine.versionOf(app.latest())).isEqualTo("2");
    assertThat(engine.containerId("web")).isEqualTo(web);
    assertThat(engine.versionServedBy("forgotten")).isEqualTo("0");
  }

  @Test
  void aContainerThatExitsWhileALaterOneIsAtTheGateIsNotReportedAsUpdated() {
    app.push(app.image("1"));
    run("first");
    String second = run("second");
    app.push(app.image("2"));
    afterFirst(
        proxyEngine(),
        "POST /containers/" + second + "/stop.*",
        () -> engine.docker("kill", "first"));

    assertThatImage(update().exits(4)).failedWith("unhealthy", "first exited", "rolled back");

    assertThat(List.of("first", "second")).extracting(engine::versionServedBy).containsOnly("1");
  }

  @Test
  void theTagGoesBackToWhatRunsAndNotToWhatAStoppedContainerHas() {
    app.push(app.image("0"));
    engine.docker("create", "--name=aaa", app.latest());
    app.push(app.image("1"));
    engine.docker("pull", app.latest());
    run("web");
    app.push(exiting("2"));
    engine.docker("pull", app.latest());

    update("--container=aaa").exits(4);

    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
  }

  @Test
  void anAutoRemovedContainerThatFailsOnTheWayBackTooKeepsItsSettingsForTheNextPush()
      throws IOException {
    Path shared = Lab.directory("shared");
    String needsDatabase = "test ! -e /shared/down || exit 3; " + TestImage.WAIT;
    app.push(app.image("1").running(needsDatabase));
    run("web", "--rm", "--volume=" + shared + ":/shared", "--volume=/data");
    write("web", "/data/file", "kept");
    write("web", "/shared/down", "");
    app.push(app.image("2").running(needsDatabase));

    assertThatImage(update("--settle=2s").exits(4)).failedWith("unhealthy", "the rollback failed");
    assertThat(agent.json("history").json().at("/events/0/action").asText()).isEqualTo("failed");

    Files.delete(shared.resolve("down"));
    app.push(app.image("3"));
    update().exits(2);
    assertOnlyWebRuns("3");
    assertThat(read("web", "/data/file")).isEqualTo("kept");
  }

  @Test
  void anImageCannotNameAUnitToRestart() {
    app.push(app.image("1").with("{'Labels':{'docker-digest.unit':'ssh.service'}}"));
    run("web");
    app.push(app.image("2"));

    update().exits(2);

    assertOnlyWebRuns("2");
  }

  @Test
  void aFailedPullStopsNothing() {
    runFirstVersion();
    TestImage next = app.push(app.image("2"));
    app.front().on("GET .*/blobs/" + next.topLayer().digest(), request -> WireResponse.of(404));
    ScriptedServer proxy = proxyEngine();

    update().exits(4);

    assertThat(proxy.requests())
        .noneMatch(request -> request.line().startsWith("POST /containers"));
    app.front().clearScript();
    update().exits(2);
  }

  @Test
  void theLastLogLinesGoToPeopleButOnlyToPuppetsDebugLog() {
    runFirstVersion();
    app.push(exiting("2"));
    assertThat(agent.run("sync", "--restart").exits(1).output()).contains("last words");

    app.push(exiting("3"));
    JsonNode verdict =
        agent.api().converge("{'image':'%s','containers':['web']}", app.latest()).is("fail").json();

    assertThat(verdict.path("details").toString()).contains("last words");
    assertThat(verdict.path("message") + " " + verdict.path("warnings"))
        .doesNotContain("last words");
  }

  private void assertRolledBack(String id, TestImage bad, String why, String... options) {
    app.push(bad);

    assertThatImage(update(options).exits(4)).failedWith("unhealthy", "web", why);

    assertOnlyWebRuns("1");
    assertThat(engine.containerId("web")).isEqualTo(id);
    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
    for (int run = 0; run < 3; run++) {
      assertThatImage(assertQuiet()).is("held", "quarantined");
    }
  }
}
