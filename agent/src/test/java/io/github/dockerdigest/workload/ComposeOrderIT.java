package io.github.dockerdigest.workload;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.Cosign;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import io.github.dockerdigest.lab.TestRepository;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An update follows a project's {@code depends_on} and {@code update_config}. */
class ComposeOrderIT extends ComposeLabTest {
  private static final String WITH_MIGRATION =
      """
      services:
        web:
          image: APP:latest
          network_mode: none
          volumes: ['./db:/db']
          depends_on: {zz-migrate: {condition: service_completed_successfully}}
        zz-migrate:
          image: APP:latest
          network_mode: none
          volumes: ['./db:/db']
          command: [sh, -c, 'sleep 0.5; cat /version >>/db/migrations; test ! -e /broken']
      """;

  @Test
  void aMigrationRunsOnceBeforeItsServiceAndOneThatFailsStopsTheRelease() {
    app.push(needingSchema("1"));
    up(WITH_MIGRATION);
    app.push(needingSchema("2"));
    assertThat(agent.run("plan", "--restart").stdout())
        .containsSubsequence("would run shop-zz-migrate-1", "would restart shop-web-1");

    ScriptedServer proxy = proxyEngine();
    syncKilledAfter(proxy, "POST /containers/\\w+/start", 1, false);
    proxy.clearScript();
    sync().succeeds();

    assertThat(served() + " on " + inWeb("cat /db/migrations")).isEqualTo("2 on 12");
    String id = engine.containerId(WEB);
    app.push(needingSchema("3").withFile("broken", ""));
    assertThatImage(agent.json("sync", "--restart", "--no-rollback").exits(1))
        .failedWith(
            "unhealthy",
            "shop-zz-migrate-1 exited with status 1",
            "rolled back",
            "is not undone",
            "quarantined");
    assertThat(engine.containerId(WEB)).isEqualTo(id);
    sync().succeeds();
    assertThat(served() + " on " + inWeb("cat /db/migrations")).isEqualTo("2 on 123");
    app.push(needingSchema("4"));
    agent
        .api()
        .converge("{'image':'%s','containers':['%s']}", app.latest(), WEB)
        .is("change")
        .says("ran shop-zz-migrate-1");
    assertThat(served() + " on " + inWeb("cat /db/migrations")).isEqualTo("4 on 1234");
  }

  @ParameterizedTest
  @CsvSource({"1, refused", "2, served"})
  void aBeforeStartHookRunsOnceOnTheServicesNetworkAndOnlyASingleReplicaStopsForIt(
      int replicas, String old) {
    String server = "httpd -p 80 -h /; " + TestImage.WAIT;
    app.push(app.image("1").running(server));
    up(
        """
        services:
          web:
            image: APP:latest
            volumes: ['./db:/db']
            deploy: {replicas: %d}
            labels:
              docker-digest.hooks: >-
                {before-stop: {exec: [sh, -c, 'echo drain >>/db/log; busybox hostname -i >/db/ip']},
                before-start: {timeout: 20s, run: [sh, -c, 'if busybox timeout 10 wget -q -O /dev/null http://$$(cat /db/ip)/version;
                then echo served; else echo refused; fi >>/db/log; test ! -e /broken']}}
        """
            .formatted(replicas));
    app.push(app.image("2").running(server));

    sync().succeeds();

    assertThat(served() + inWeb("cat /db/log").replace("\n", ""))
        .isEqualTo("2" + "drain".repeat(replicas) + old);
    app.push(app.image("3").running(server).withFile("broken", ""));
    assertThatImage(sync().exits(1)).failedWith("hook", "rolled back", "quarantined");
    assertThat(served()).isEqualTo("2");
    assertThat(engine.containerNames()).hasSize(replicas);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aServiceIsUpdatedAfterTheOneThatItDependsOn(boolean twoImages) {
    TestRepository server = twoImages ? repository() : app;
    String script =
        "if test $ROLE = server; then cat /version >/db/server; else test $(cat /db/server) = $(cat"
            + " /version) || exit 3; fi; "
            + TestImage.WAIT;
    Consumer<String> release =
        version ->
            Stream.of(app, server)
                .forEach(
                    each ->
                        each.push(
                            each.image(version)
                                .running(script)
                                .healthyIf("test $(cat /db/server) = $(cat /version)")));
    release.accept("1");
    up(
        """
        services:
          agent: {image: 'APP:latest', network_mode: none, volumes: ['./db:/db'], environment: {ROLE: agent}, depends_on: {server: {condition: service_healthy}}}
          server: {image: '%s', network_mode: none, volumes: ['./db:/db'], environment: {ROLE: server}}
        """
            .formatted(server.latest()));
    release.accept("2");
    if (twoImages) {
      server
          .front()
          .on(
              "HEAD .*/blobs/.*",
              request -> {
                Thread.sleep(1000);
                return server.front().forward(request);
              });
    }

    agent.run("sync", "--restart", app.latest(), server.latest()).succeeds();

    assertThat(List.of("shop-agent-1", "shop-server-1"))
        .extracting(engine::versionServedBy)
        .containsOnly("2");
    assertThat(agent.json("history").json().findValuesAsText("action")).containsOnly("updated");
  }

  @ParameterizedTest
  @CsvSource({"'', 2", "'update_config: {parallelism: 2, delay: 10ms}', 1"})
  void replicasMoveInBatchesAndABadImageReachesOnlyTheFirst(String config, int alwaysRunning) {
    app.push(app.image("1"));
    up(
        "services: {web: {image: 'APP:latest', network_mode: none, deploy: {replicas: 3, %s}}}"
            .formatted(config));
    agent.env("DOCKER_DIGEST_SETTLE", "0s");
    List<Integer> running = new CopyOnWriteArrayList<>();
    ScriptedServer proxy = proxyEngine();
    proxy.on(
        "POST /containers/\\w+/start",
        request -> {
          running.add(
              engine.get("/containers/json").findValues("com.docker.compose.service").size());
          return proxy.forward(request);
        });
    app.push(app.image("2"));

    sync().succeeds();

    assertThat(Collections.min(running)).isEqualTo(alwaysRunning);
    String last = engine.containerId("shop-web-3");
    app.push(app.image("3").exiting());
    sync().exits(1);
    assertThat(engine.containerId("shop-web-3")).isEqualTo(last);
    assertThat(List.of(WEB, "shop-web-2", "shop-web-3"))
        .extracting(engine::versionServedBy)
        .containsOnly("2");
  }

  @Test
  void aJobOfAnotherImageRunsFirstAndHoldsItsDependantsIfItFails() {
    TestRepository migrations = repository();
    migrations.push(migrations.image("1"));
    app.push(needingSchema("1"));
    up(
        WITH_MIGRATION.replaceFirst(
            "(zz-migrate:\\s+image:) APP:latest", "$1 " + migrations.latest()));

    migrations.push(migrations.image("2"));
    app.push(needingSchema("2"));
    agent.run("sync", "--restart").succeeds();
    assertThat(served() + " on " + inWeb("cat /db/migrations")).isEqualTo("2 on 12");

    app.push(app.image("unmigrated"));
    sync().succeeds();
    assertThat(served() + " on " + inWeb("cat /db/migrations")).isEqualTo("unmigrated on 122");

    migrations.push(migrations.image("3").withFile("broken", ""));
    app.push(needingSchema("3"));
    agent.run("sync", "--restart").exits(1);
    assertThat(agent.json("sync", "--restart").succeeds().json().findValuesAsText("reason"))
        .containsExactlyInAnyOrder("quarantined", "group");
    assertThat(served() + " on " + inWeb("cat /db/migrations")).isEqualTo("unmigrated on 1223");
  }

  @Test
  void aJobOfAnotherImageDoesNotRunOnUnsignedContentThatWasPulledByHand() {
    TestRepository migrations = repository();
    migrations.push(migrations.image("1"));
    app.push(app.image("1"));
    up(
        WITH_MIGRATION.replaceFirst(
            "(zz-migrate:\\s+image:) APP:latest", "$1 " + migrations.latest()));
    Cosign key = Cosign.newKey("shop");
    agent.settings(key.settings(migrations));
    TestImage byHand = migrations.push(migrations.image("2"));
    engine.docker("pull", migrations.latest());
    app.push(app.image("2"));

    assertThatImage(agent.json("check", migrations.latest())).is("held", "unsigned");
    assertThatImage(sync().exits(1).images().get(0)).failedWith("unverified", "shop-zz-migrate-1");
    compose("create", "zz-migrate");
    assertThatImage(agent.json("check", migrations.latest())).is("held", "unsigned");
    assertThatImage(sync().exits(1).images().get(0)).failedWith("unverified", "shop-zz-migrate-1");
    assertThat(served() + " on " + inWeb("cat /db/migrations")).isEqualTo("1 on 1");

    key.sign(migrations, byHand, Cosign.Format.SIG_TAG);
    sync().succeeds();
    assertThat(served() + " on " + inWeb("cat /db/migrations")).isEqualTo("2 on 12");
  }

  @Test
  void aDependencyThatAnEditAddsNeedsItsSignature() {
    TestRepository cache = repository();
    TestImage image = cache.push(cache.image("1"));
    upOneService();
    write(
        """
        services:
          web: {image: 'APP:latest', network_mode: none, depends_on: [queue], environment: [Q=1]}
          queue: {image: 'APP:latest', network_mode: none, depends_on: [cache]}
          cache: {image: '%s', network_mode: none, pull_policy: always, platform: linux}
        """
            .formatted(cache.latest()));
    Cosign key = Cosign.newKey("shop");
    agent.settings(key.settings(cache));
    app.push(app.image("2"));
    String resource =
        "{'image':'%s','docker_composes':['shop'],'compose_files':{'shop':['%s']}}"
            .formatted(app.latest(), project.resolve("compose.yaml"));

    agent.api().converge(resource).is("fail").says("a new dependency", cache.latest());
    assertThat(engine.containerNames()).containsExactly(WEB);

    key.sign(cache, image, Cosign.Format.SIG_TAG);
    afterFirst(
        proxyEngine(),
        "POST /images/.*/tag.*repo=docker-digest.invalid.*",
        () -> {
          cache.push(cache.image("unsigned"));
          engine.docker("pull", cache.latest());
        });
    agent.api().converge(resource).is("change").says(cache.latest() + "@" + image.digest());
    assertThat(engine.versionServedBy("shop-cache-1")).isEqualTo("1");
    assertThat(engine.containerNames())
        .containsExactlyInAnyOrder("shop-cache-1", "shop-queue-1", WEB);
  }

  @Test
  void aNewDependencyIsPulledForItsPlatformUnlessItsPolicyForbidsIt() {
    TestRepository cache = repository();
    cache.push(TestIndex.of(cache.image("1"), cache.image("1").foreign()));
    engine.docker("pull", cache.latest());
    upOneService();
    app.push(app.image("2"));
    String resource =
        "{'image':'%s','noop':true,'docker_composes':['shop'],'compose_files':{'shop':['%s']}}"
            .formatted(app.latest(), project.resolve("compose.yaml"));
    Function<String, String> planWith =
        options -> {
          write(
              """
              services:
                web: {image: 'APP:latest', network_mode: none, depends_on: [cache], environment: [Q=1]}
                cache: {image: '%s', network_mode: none, %s}
              """
                  .formatted(cache.latest(), options));
          return agent.api().plan(resource).is("change").json().toString();
        };
    String foreign = "platform: " + TestImage.OTHER_ARCHITECTURE;

    assertThat(planWith.apply(foreign)).contains("would pull " + cache.latest());
    assertThat(planWith.apply(foreign + ", pull_policy: never")).doesNotContain(cache.latest());
    assertThat(planWith.apply("pull_policy: always")).doesNotContain(cache.latest());
  }

  @Test
  void aPullByHandDuringAnUpdateReachesNoLaterReplicaOrService() {
    app.push(app.image("1"));
    up(
        """
        services:
          web: {image: 'APP:latest', network_mode: none}
          worker: {image: 'APP:latest', network_mode: none}
        """,
        "--scale=web=2",
        "--scale=worker=2");
    app.push(app.image("2"));
    afterFirst(
        proxyEngine(),
        "POST /containers/\\w+/rename.*",
        () -> {
          app.push(app.image("3"));
          engine.docker("pull", app.latest());
        });

    sync().succeeds();

    assertThat(engine.containerNames()).extracting(engine::versionServedBy).containsOnly("2");
  }

  @Test
  void aDependantWithRestartTrueIsRestartedAndRecorded() {
    TestRepository other = repository();
    other.push(other.image("1"));
    app.push(app.image("1"));
    up(
        """
        services:
          web: {image: 'APP:latest', network_mode: none}
          client: {image: '%1$s', network_mode: none, depends_on: {web: {condition: service_started, restart: true}}}
          calm: {image: '%1$s', network_mode: none, depends_on: [web]}
        """
            .formatted(other.latest()));
    Function<String, Instant> started =
        name -> Instant.parse(engine.container(name).at("/State/StartedAt").asText());
    Instant calm = started.apply("shop-calm-1");
    app.push(app.image("2"));

    assertThat(agent.run("plan", "--restart").stdout())
        .containsSubsequence("restart " + WEB, "restart shop-client-1");
    sync().succeeds();

    assertThat(started.apply("shop-client-1")).isAfter(started.apply(WEB));
    assertThat(started.apply("shop-calm-1")).isEqualTo(calm);
    assertThat(Json.strings(agent.json("history").json().at("/events/0/workloads")))
        .containsExactly(WEB, "shop-client-1");

    other.push(other.image("2"));
    app.push(app.image("3"));
    agent.settings(
        "groups: {shop: {images: ['%s', '%s']}}".formatted(other.latest(), app.latest()));
    assertThat(agent.run("sync", "--restart").exits(1).stderr())
        .contains("group shop lists", "a cycle");
    assertThat(served()).isEqualTo("2");
  }

  private TestImage needingSchema(String version) {
    return app.image(version)
        .running(
            "case $(cat /db/migrations) in *"
                + version
                + "*) ;; *) exit 3;; esac; "
                + TestImage.WAIT);
  }
}
