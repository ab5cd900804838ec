package io.github.dockerdigest.workload;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.Artifact;
import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(1)
class ComposeIT extends ComposeLabTest {
  @OnBothStores(byDefault = ImageStore.CONTAINERD)
  void anUpdateChangesTheImageAloneAndLeavesNothingForComposeToDo() {
    agent.env("PATH", System.getenv("PATH"));
    app.push(withVolume(app.image("1")));
    app.push("other", app.image("other"));
    Lab.write(project.resolve("prod.env"), "GREETING=hello\nCOMPOSE_REMOVE_ORPHANS=true\n");
    Lab.write(project.resolve("web.env"), "PRICE='$5'\n");
    Lab.write(project.resolve("extra.yaml"), "services: {web: {labels: {extra: '1'}}}");
    context =
        List.of(
            "--file=" + project.resolve("extra.yaml"),
            "--env-file=" + project.resolve("prod.env"),
            "--profile=front",
            "--profile=back");
    up(
        """
        services:
          web:
            image: APP:latest
            pull_policy: always
            profiles: [front]
            depends_on: [db]
            env_file: web.env
            environment: {GREETING: "${GREETING}"}
            volumes: [/cache]
            configs: [motd]
          db: {image: "APP:other", profiles: [back], network_mode: none}
          sidecar: {image: "APP:other", profiles: [front], network_mode: "service:web", volumes_from: [web]}
          worker: {image: "APP:latest", network_mode: none}
          idle: {image: "APP:latest", network_mode: none}
        configs:
          motd: {content: "${GREETING} there"}
        """,
        "--scale=worker=2");
    compose("stop", "idle");
    engine.docker("exec", WEB, "sh", "-c", "echo a >/data/a; echo b >/cache/b");
    String db = engine.containerId("shop-db-1");
    app.push(withVolume(app.image("2")));

    List<String> pulls =
        app.engineRequestsDuring(
            () ->
                agent
                    .json("sync", app.latest(), "--restart", "--container=shop-idle-1")
                    .succeeds());

    assertThat(pulls).noneMatch(request -> request.matches(".*manifests/(latest|other)"));
    assertThat(List.of(WEB, "shop-worker-1", "shop-worker-2"))
        .allMatch(name -> engine.versionServedBy(name).equals("2"));
    assertThat(engine.docker("exec", WEB, "cat", "/data/a", "/cache/b", "/motd"))
        .isEqualTo("a\nb\nhello there");
    assertThat(engine.docker("exec", WEB, "env")).contains("GREETING=hello", "PRICE=$5");
    assertThat(engine.containerId("shop-db-1")).isEqualTo(db);
    assertThat(engine.container("shop-sidecar-1").at("/HostConfig/NetworkMode").asText())
        .isEqualTo("container:" + engine.containerId(WEB));
    assertThat(engine.container("shop-idle-1").at("/State/Status").asText()).isEqualTo("created");
    assertThat(engine.versionOf(engine.container("shop-idle-1").path("Image").asText()))
        .isEqualTo("2");
    List<String> updated = instances();
    compose("up", "--detach", "--pull=never", "--scale=worker=2", "web", "db", "sidecar", "worker");
    assertThat(instances()).hasSize(6).isEqualTo(updated);
  }

  @OnBothStores(byDefault = ImageStore.CLASSIC)
  void aBadImageLeavesTheOldContentServing() {
    upOneService();
    engine.docker("exec", WEB, "sh", "-c", "echo kept >/data/file");
    agent.env("DOCKER_DIGEST_HEALTH_TIMEOUT", "1s");

    JsonNode report = rolledBack(withVolume(exiting("2")), "exited with status 3");
    rolledBack(withVolume(unstartable("3")), "could not start");
    rolledBack(withVolume(neverHealthy("4")), "did not become healthy");

    assertThat(Json.strings(report.path("log_lines"))).containsExactly("password=hunter2");
    assertThat(engine.docker("exec", WEB, "cat", "/data/file")).isEqualTo("kept");
    compose("rm", "--stop", "--force");
    up("services: {web: {image: 'APP:latest', network_mode: none, volumes: [/data]}}");
    staysQuietUntilTheNextGoodPush();
  }

  @OnBothStores(byDefault = ImageStore.CLASSIC)
  void oneMoreRunRepairsAKillAtEachOfComposesSteps() {
    upOneService();
    engine.docker("exec", WEB, "sh", "-c", "echo kept >/data/file");
    ScriptedServer proxy = proxyEngine();
    List<String> steps =
        List.of("POST /containers/create.*", "DELETE /containers/.*", "POST .*/rename.*");

    for (String step : steps) {
      app.push(withVolume(app.image(step)));
      syncKilledAfter(proxy, step, 1, true);
      sync().succeeds();
      assertThat(served()).isEqualTo(step);
    }
    app.push(withVolume(exiting("bad")));
    syncKilledAfter(proxy, "DELETE /containers/.*", 2, true);
    sync().exits(1);

    assertThat(served()).isEqualTo(steps.get(2));
    assertThat(engine.containerNames()).containsExactly(WEB);
    assertThat(engine.docker("exec", WEB, "cat", "/data/file")).isEqualTo("kept");
  }

  @Test
  void oneMoreRunRepairsARestartOfTheEngineUnderCompose() {
    upOneService();
    engine.docker("exec", WEB, "sh", "-c", "echo kept >/data/file");
    app.push(withVolume(app.image("2")));
    restartEngineAfterFirst(proxyEngine(), "DELETE /containers/.*");

    sync();
    sync().succeeds();

    assertThat(served()).isEqualTo("2");
    assertThat(engine.containerNames()).containsExactly(WEB);
    assertThat(engine.docker("exec", WEB, "cat", "/data/file")).isEqualTo("kept");
  }

  @Test
  void aComposeThatOutlivesTheAgentIsLeftToFinish() {
    app.push(withVolume(app.image("1")));
    up(
        """
        services:
          web:
            image: APP:latest
            network_mode: none
            pre_stop: [{command: "sh -c 'sleep 2; echo stop >>/data/hooks'"}]
        """);
    ScriptedServer proxy = proxyEngine();
    app.push(withVolume(app.image("2")));
    syncKilledAfter(proxy, "POST /containers/.*/exec", 1, false);
    proxy.clearScript();

    sync().succeeds();

    assertThat(served()).isEqualTo("2");
    assertThat(inWeb("cat /data/hooks")).isEqualTo("stop");
    assertThat(engine.containerNames()).containsExactly(WEB);
  }

  @Test
  void aPruneAtAnyStepLeavesTheServiceRunningWithItsData() {
    app.push(withVolume(app.image("1")));
    up("services: {web: {image: 'APP:latest'}}");
    inWeb("echo kept >/data/file");
    ScriptedServer proxy = proxyEngine();

    for (String step : List.of("POST /containers/.*/stop", "POST /containers/.*/rename.*")) {
      pruneAfterFirst(proxy, step);
      app.push(withVolume(app.image(step)));
      sync().succeeds();
      assertThat(served()).isEqualTo(step);
    }
    String good = served();
    pruneAfterFirst(proxy, "GET /containers/.*/logs.*");
    app.push(withVolume(exiting("bad")));
    assertThat(sync().exits(1).output()).contains("; rolled back");

    assertThat(served()).isEqualTo(good);
    assertThat(inWeb("cat /data/file")).isEqualTo("kept");
    assertThat(engine.containerNames()).containsExactly(WEB);
    assertThat(engine.container(WEB).at("/NetworkSettings/Networks").has("shop_default")).isTrue();
  }

  @Test
  void aVolumeThatWasRemovedFailsTheRunAndIsNamed() {
    upOneService();
    String volume = volumes().get(0);
    app.push(withVolume(app.image("2")));
    syncKilledAfter(proxyEngine(), "DELETE /containers/.*", 1, true);
    engine.containerNames().forEach(name -> engine.docker("rm", "--force", name));
    engine.docker("volume", "rm", volume);

    assertThat(sync().exits(1).output()).contains(volume, "/data").doesNotContain("rolled back");
  }

  @Test
  void aServiceThatWasBehindItsTagRollsBackToTheImageThatItRan() {
    upOneService();
    app.push(withVolume(exiting("2")));
    engine.docker("pull", app.latest());

    rolledBack(withVolume(exiting("3")), "exited with status 3");

    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
  }

  @Test
  void aProjectThatCannotBeReadIsRefusedBeforeAnythingStops() {
    upOneService();
    List<String> before = instances();
    app.push(app.image("2"));

    Lab.write(project.resolve(".env"), "KEY='hunter2");
    refused("Compose cannot read it");
    agent.env("PATH", project.toString());
    refused("install Docker's Compose plugin");
    assertThat(project.resolve("compose.yaml").toFile().delete()).isTrue();
    refused("compose.yaml\" is missing");

    assertThat(instances()).isEqualTo(before);
    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
  }

  @Test
  void aProjectWithOldStyleNamesIsUpdatedAndRolledBack() {
    app.push(app.image("1"));
    context = List.of("--compatibility");
    up("services: {web: {image: 'APP:latest', network_mode: none}}");
    app.push(app.image("2"));

    sync().succeeds();
    assertThat(engine.versionServedBy("shop_web_1")).isEqualTo("2");
    agent.run("rollback", app.latest()).succeeds();
    assertThat(engine.versionServedBy("shop_web_1")).isEqualTo("1");
  }

  @Test
  void aContainerWithLabelsFromItsImageIsPlain() {
    String labels =
        "{'Labels':{'com.docker.compose.project':'shop','com.docker.compose.service':'web'%s}}";
    app.push(app.image("1").with(labels.formatted("")));
    app.push(
        "committed",
        app.image("1").with(labels.formatted(",'com.docker.compose.config-hash':'1'")));
    engine.run("built", app.latest(), "--network=none");
    engine.run("committed", app.tag("committed"), "--network=none");
    app.push("committed", app.push(app.image("2")));

    agent.run("sync", "--restart").succeeds();

    assertThat(engine.versionServedBy("built")).isEqualTo("2");
    assertThat(engine.versionServedBy("committed")).isEqualTo("2");
  }

  @Test
  void aChangeOfMetadataAloneRecreatesNothingOnTheContainerdStore() {
    use(ImageStore.CONTAINERD);
    TestImage image = app.image("1");
    app.push(TestIndex.of(image).attested("a"));
    up("services: {web: {image: 'APP:latest', network_mode: none}}");
    List<String> before = instances();

    for (Artifact repushed : List.of(TestIndex.of(image).attested("b"), image.recompressed())) {
      app.push(repushed);
      assertThat(sync().succeeds().image().path("reason").asText()).isEqualTo("same_content");
    }
    compose("up", "--detach");

    assertThat(instances()).isEqualTo(before);
  }

  @Test
  void aLateCrashOfOneReplicaRollsBackTheService() {
    app.push(withVolume(app.image("1")));
    up("services: {web: {image: 'APP:latest', network_mode: none, scale: 2}}");
    inWeb("echo kept >/data/file");
    app.push(withVolume(app.image("2")).crashingOnceExists("/crash"));
    sync().succeeds();
    engine.tryDocker("exec", "shop-web-2", "sh", "-c", "echo >/crash");
    engine.docker("wait", "shop-web-2");

    assertThatImage(sync().exits(1))
        .failedWith("unhealthy", "shop-web-2 exited with status 3", "; rolled back");

    assertThat(served() + engine.versionServedBy("shop-web-2") + inWeb("cat /data/file"))
        .isEqualTo("11kept");
    staysQuietUntilTheNextGoodPush();
  }
}
