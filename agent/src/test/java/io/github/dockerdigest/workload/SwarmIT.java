package io.github.dockerdigest.workload;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.ApiSession;
import io.github.dockerdigest.lab.Cosign;
import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabRegistry;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import io.github.dockerdigest.lab.WireRequest;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(1)
class SwarmIT extends SwarmLabTest {
  @OnBothStores(byDefault = ImageStore.CONTAINERD)
  void onlyTheImageInTheSpecChangesAndRollbackPutsItBack() {
    TestImage first = app.push(app.image("1"));
    create(
        "web",
        app.latest(),
        "--replicas=2",
        "--update-order=start-first",
        "--update-parallelism=2",
        "--env=A=b",
        "--label=c=d",
        "--limit-memory=64m",
        "--ulimit=nofile=512",
        "--host=db:10.0.0.9");
    JsonNode before = spec("web");
    TestIndex second = app.push(TestIndex.of(app.image("2"), app.image("2").foreign()));
    for (String name : List.of("web", app.latest())) {
      assertThat(agent.json("check", name).succeeds().image().path("status").asText())
          .isEqualTo("outdated");
    }

    sync().succeeds();

    agent.run("check", "web", "--detailed-exitcodes").succeeds();
    JsonNode expected = before.deepCopy();
    expected.withObject("/TaskTemplate/ContainerSpec").put("Image", pinned(second));
    assertThat(spec("web")).isEqualTo(expected);
    awaitOldTasksGone(2);
    assertThat(versionsOf("web")).containsExactly("2", "2");

    List<String> updated = instances();
    app.answerStale(first, 4);
    assertThat(sync().succeeds().image().path("reason").asText()).isEqualTo("flapping");
    app.front().clearScript();
    app.push(TestIndex.of(app.image("2").recompressed(), app.image("3").foreign()).attested("a"));
    assertThat(sync().succeeds().image().path("reason").asText()).isEqualTo("same_content");
    assertThat(instances()).isEqualTo(updated);

    assertThat(agent.run("rollback", "web").succeeds().stdout())
        .contains("held")
        .doesNotContain("missing");
    assertThat(spec("web")).isEqualTo(before);
    assertThat(image("web")).isEqualTo(pinned(first));
    awaitOldTasksGone(2);
    assertThat(served()).isEqualTo("1");
    assertThat(sync().succeeds().image().path("reason").asText()).isEqualTo("quarantined");
  }

  @OnBothStores(byDefault = ImageStore.CLASSIC)
  void aBadImageLeavesTheOldContentServing() {
    app.push(app.image("1"));
    create("web", app.latest());
    JsonNode before = spec("web");
    agent.env("DOCKER_DIGEST_HEALTH_TIMEOUT", "2s");

    JsonNode report = rolledBack(exiting("2"), "non-zero exit (3)");
    rolledBack(unstartable("3"), "/missing");
    rolledBack(neverHealthy("4"), "did not become healthy");

    assertThat(Json.strings(report.path("log_lines"))).containsExactly("password=hunter2");
    assertThat(spec("web")).isEqualTo(before);
    staysQuietUntilTheNextGoodPush();
  }

  @Test
  void aServiceThatRollsItselfBackDoesNotBlockAnotherImage() {
    app.push(app.image("1"));
    app.push("next", app.image("1"));
    create("web", app.latest(), "--update-failure-action=rollback", "--update-monitor=3s");
    create("other", app.tag("next"));
    app.push(exiting("2"));
    app.push("next", app.image("3"));

    List<JsonNode> reports = agent.json("sync", "--restart").exits(1).images();

    assertThat(reports.get(0).at("/error/message").asText())
        .contains("non-zero exit (3)", "; rolled back");
    assertThat(served()).isEqualTo("1");
    assertThat(versionsOf("other")).containsExactly("3");
    agent.run("sync", "--restart", "--detailed-exitcodes").succeeds();
  }

  @OnBothStores(byDefault = ImageStore.CLASSIC)
  void oneMoreRunRepairsAKill() {
    app.push(app.image("1"));
    create("web", app.latest());
    ScriptedServer proxy = proxyEngine();

    app.push(app.image("2"));
    syncKilledAfter(proxy, UPDATE, 1, false);
    assertThat(proxy.requestsDuring(() -> sync().succeeds())).noneMatch(WireRequest::mutates);
    assertThat(served()).isEqualTo("2");

    app.push(exiting("3"));
    syncKilledAfter(proxy, UPDATE, engine.store() == ImageStore.CLASSIC ? 1 : 2, false);
    assertThat(sync().exits(1).image().at("/error/message").asText()).contains("; rolled back");
    assertThat(served()).isEqualTo("2");
  }

  @Test
  void theNodesGetTheLoginForAPrivateRegistry() {
    LabRegistry locked =
        closeLater(LabRegistry.shared().alsoServedWith(LabRegistry.basicAuth("ci", "hunter2")));
    String name = locked.host() + "/" + app.path() + ":latest";
    create("web", name + "@" + app.push(app.image("1")).digest(), "--replicas=0");
    engine.docker("service", "scale", "--detach", "web=1");
    agent.login(locked.host(), "ci", "hunter2");
    TestImage second = app.push(app.image("2"));

    assertThat(agent.debug(syncArguments()).succeeds().output()).doesNotContain("hunter2");

    assertThat(image("web")).isEqualTo(name + "@" + second.digest());
    assertThat(served()).isEqualTo("2");
  }

  @Test
  void onlyTheLeaderUpdatesAndItKeepsAConcurrentChange() {
    TestImage first = app.push(app.image("1"));
    create("web", app.latest(), "--replicas=0");
    TestImage second = app.push(app.image("2"));
    ScriptedServer proxy = proxyEngine();
    proxy.on(
        "GET /nodes",
        request ->
            proxy
                .forward(request)
                .withJson(nodes -> nodes.get(0).withObject("/ManagerStatus").remove("Leader")));

    assertThat(sync().succeeds().image().path("detail").asText())
        .contains("only the swarm's leader");
    assertThat(image("web")).isEqualTo(pinned(first));

    proxy.clearScript();
    AtomicInteger updates = new AtomicInteger();
    proxy.on(
        UPDATE,
        request -> {
          if (updates.incrementAndGet() == 1) {
            engine.docker("service", "update", "--detach", "--label-add=first=yes", "web");
          }
          return proxy.forward(request);
        });
    sync().succeeds();

    assertThat(updates).hasValueGreaterThan(1);
    assertThat(image("web")).isEqualTo(pinned(second));
    assertThat(spec("web").at("/Labels/first").asText()).isEqualTo("yes");
  }

  @Test
  void aServiceWithoutADigestRollsBackToItsTasksDigestEvenAfterALateExit() {
    TestImage first = app.push(app.image("1"));
    create("web", app.latest(), "--no-resolve-image");
    List<String> before = instances();

    sync().succeeds();
    assertThat(instances()).isEqualTo(before);

    // The task exits after the swarm has reported the update as complete.
    agent.env("DOCKER_DIGEST_SETTLE", "3s");
    rolledBack(app.image("2").running("sleep 2; exit 4"), "non-zero exit (4)");
    assertThat(image("web")).isEqualTo(pinned(first));
  }

  @Test
  void aJobOrACompletedServiceIsSkippedByRestartAndRefusedByName() {
    TestImage first = app.push(app.image("1").running("exit 0"));
    create("job", app.latest(), "--mode=replicated-job", "--replicas=0");
    create("web", app.latest(), "--restart-condition=on-failure", "--replicas=0");
    engine.docker("service", "scale", "--detach", "web=1");
    awaitTask("desired=shutdown state=complete");
    app.push(app.image("2").running("exit 0"));

    assertThat(agent.run("sync", "--restart").succeeds().stdout()).contains("is a job");
    for (String service : List.of("job", "web")) {
      assertThat(agent.run("sync", "--service", service).exits(1).output()).contains("it is a job");
      assertThat(image(service)).isEqualTo(pinned(first));
    }
  }

  @Test
  void oneMoreRunRepairsARestartOfTheEngine() {
    app.push(app.image("1"));
    create("web", app.latest(), "--restart-delay=100ms");
    app.push(app.image("2"));
    restartEngineAfterFirst(proxyEngine(), UPDATE);

    sync();
    Lab.await("the swarm has a leader")
        .until(() -> engine.send(WireRequest.of("GET", "/services/web")).status() == 200);
    sync().succeeds();

    assertThat(versionsOf("web")).containsExactly("2");
  }

  @Test
  void aPuppetResourceUpdatesAGlobalService() {
    app.push(app.image("1"));
    create("web", app.latest(), "--mode=global");
    app.push(app.image("2"));

    ApiSession api = agent.api();
    String resource = "{'image':'%s','services':['web']}";

    api.plan(resource, app.latest()).is("change").says("would update service web");
    api.apply(resource, app.latest()).is("change").says("updated service web");
    api.plan(resource, app.latest()).is("in_sync");

    assertThat(served()).isEqualTo("2");
  }

  @Test
  void aServiceMovesToANewerTagAndBack() {
    String first = app.tag("1.0") + "@" + app.push("1.0", app.image("1.0")).digest();
    create("web", first);
    String second = app.tag("1.1") + "@" + app.push("1.1", app.image("1.1")).digest();

    agent.run("sync", "--service=web", "--track=minor").succeeds();
    assertThat(image("web")).isEqualTo(second);

    agent.run("rollback", app.tag("1.1")).succeeds();
    agent.run("sync", "--service=web", "--track=minor").succeeds();
    assertThat(image("web")).isEqualTo(first);
  }

  @Test
  void aServiceIsHeldUntilItsImageIsSignedAlsoAfterAPullByHand() {
    TestImage first = app.push(app.image("1"));
    create("web", pinned(first), "--replicas=0");
    Cosign key = Cosign.newKey("shop");
    agent.settings(key.settings(app));
    TestImage next = app.push(app.image("2"));
    engine.docker("pull", app.latest());

    Ran held = sync().succeeds();
    assertThatImage(held).is("held", "unsigned");
    assertThat(held.image().at("/waiting/command").asText())
        .isEqualTo("cosign sign --key cosign.key " + app.at(next));
    assertThat(image("web")).isEqualTo(pinned(first));

    assertThat(held.image().path("version").asText()).isEqualTo("1");

    key.sign(app, next, Cosign.Format.BUNDLE);
    sync().succeeds();
    assertThat(image("web")).isEqualTo(pinned(next));
    assertThat(agent.json("history").json().at("/events/0/from").asText())
        .isEqualTo(first.digest());
  }

  @Test
  void aServiceMayReturnToUnsignedContentThatItHasRun() {
    TestImage first = app.push(app.image("1"));
    create("web", pinned(first), "--replicas=0");
    app.push(app.image("2"));
    sync().succeeds();
    agent.settings(Cosign.newKey("shop").settings(app));

    agent
        .api()
        .converge("{'image':'%s','services':['web'],'ensure':'%s'}", app.latest(), first.digest())
        .is("change");

    assertThat(image("web")).isEqualTo(pinned(first));
  }
}
