package io.github.dockerdigest.workload;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestRepository;
import io.github.dockerdigest.lab.WireResponse;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** A release that fails or is killed takes down nothing that serves. */
class ReleaseFailuresIT extends ComposeLabTest {
  @Test
  void aGroupsRollbackMovesHealthyReplicasOneAtATime() {
    TestRepository worker = repository();
    List.of(app, worker).forEach(each -> each.push(each.image("1")));
    up(
        """
        services:
          web: {image: 'APP:latest', network_mode: none, deploy: {replicas: 2}}
          worker: {image: '%s', network_mode: none}
        """
            .formatted(worker.latest()));
    group(worker);
    app.push(app.image("2"));
    worker.push(worker.image("2").exiting());
    List<Long> serving = webContainersAfterEachStop(proxyEngine());

    agent.run("sync", "--restart").exits(1);

    assertThat(serving).isNotEmpty().doesNotContain(0L);
    assertThat(List.of(WEB, "shop-web-2", "shop-worker-1"))
        .extracting(engine::versionServedBy)
        .containsOnly("1");
  }

  @Test
  void aGroupWhoseDependencyHasFailedIsLeftAlone() {
    TestRepository worker = repository();
    TestRepository db = repository();
    List.of(app, worker, db).forEach(each -> each.push(each.image("1")));
    up(
        """
        services:
          web: {image: 'APP:latest', network_mode: none, depends_on: [db]}
          worker: {image: '%s', network_mode: none}
          db: {image: '%s', network_mode: none}
        """
            .formatted(worker.latest(), db.latest()));
    group(worker);
    List.of(app, worker).forEach(each -> each.push(each.image("2")));
    db.push(db.image("2").exiting());

    assertThat(agent.run("sync", "--restart").exits(1).stderr()).contains("it depends on");

    assertThat(List.of(WEB, "shop-worker-1")).extracting(engine::versionServedBy).containsOnly("1");
  }

  @Test
  void aStartFirstReplicaKeepsServingThroughKills() {
    app.push(app.image("1"));
    up("services: {web: {image: 'APP:latest', deploy: {update_config: {order: start-first}}}}");
    agent.env("DOCKER_DIGEST_HEALTH_TIMEOUT", "5s");
    agent.env(
        "DOCKER_DIGEST_PROBE", "{exec: [sh, -c, 'busybox ip route | busybox grep -q default']}");
    app.push(app.image("2"));
    ScriptedServer proxy = proxyEngine();

    syncKilledAfter(proxy, "POST /networks/\\w+/disconnect", 1, false);
    proxy.clearScript();
    String temporary = engine.containerId(WEB).substring(0, 12) + "_" + WEB;
    String replacement = engine.containerId(temporary);
    syncKilledAfter(proxy, "POST /containers/\\w+/stop", 1, false);
    proxy.clearScript();
    sync().succeeds();

    assertThat(engine.containerNames()).containsExactly(WEB);
    assertThat(engine.containerId(WEB)).isEqualTo(replacement);
    assertThat(engine.container(WEB).findValue("Aliases").toString()).contains("\"web\"");
  }

  private void group(TestRepository second) {
    agent.settings(
        "groups: {shop: {images: ['%s', '%s']}}".formatted(app.latest(), second.latest()));
  }

  private List<Long> webContainersAfterEachStop(ScriptedServer proxy) {
    List<Long> counts = new CopyOnWriteArrayList<>();
    proxy.on(
        "POST /containers/\\w+/stop",
        request -> {
          WireResponse answer = proxy.forward(request);
          counts.add(
              engine.get("/containers/json").findValuesAsText("com.docker.compose.service").stream()
                  .filter("web"::equals)
                  .count());
          return answer;
        });
    return counts;
  }
}
