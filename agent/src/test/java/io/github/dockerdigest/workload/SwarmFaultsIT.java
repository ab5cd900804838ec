package io.github.dockerdigest.workload;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestIndex;
import io.github.dockerdigest.lab.Unchecked;
import io.github.dockerdigest.lab.WireResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Failures of the swarm that the image has not caused. */
@Order(1)
class SwarmFaultsIT extends SwarmLabTest {
  @Test
  void aServiceWithATaskThatFitsNowhereIsRefused() {
    app.push(app.image("1"));
    create("web", app.latest(), "--replicas-max-per-node=1");
    engine.docker("service", "scale", "--detach", "web=2");
    awaitTask("no suitable node");
    app.push(app.image("2"));

    assertThat(sync().exits(1).output()).contains("no node has a place");

    assertThat(served()).isEqualTo("1");
  }

  @Test
  void aPausedNodeStopsNoTaskAndQuarantinesNothing() {
    app.push(app.image("1"));
    create("web", app.latest(), "--update-order=start-first", "--stop-grace-period=100ms");
    create("single", app.latest(), "--update-order=start-first", "--replicas-max-per-node=1");
    create("everywhere", app.latest(), "--mode=global");
    List<String> before = engine.docker("ps", "--quiet").lines().toList();
    app.push(app.image("2"));
    agent.env("DOCKER_DIGEST_HEALTH_TIMEOUT", "1s");

    assertThat(agent.run("sync", "--service=single").exits(1).output()).contains("has room");
    ScriptedServer proxy = proxyEngine();
    proxy.on(
        UPDATE,
        request -> {
          setAvailability("pause");
          return proxy.forward(request);
        });
    assertThat(sync().exits(1).output()).contains("no suitable node").doesNotContain("quarantined");
    proxy.clearScript();
    assertThatImage(sync().succeeds()).is("held", "retry");
    agent.run("unquarantine", app.latest()).succeeds();
    for (String service : List.of("web", "everywhere")) {
      assertThat(agent.run("sync", "--service", service).exits(1).output())
          .contains("will not restart service " + service, "takes no new task");
    }
    assertThat(engine.docker("ps", "--quiet").lines()).containsExactlyElementsOf(before);

    setAvailability("active");
    agent.unset("DOCKER_DIGEST_HEALTH_TIMEOUT");
    sync().succeeds();
    awaitOldTasksGone(1);
    assertThat(served()).isEqualTo("2");
  }

  @Test
  void aPrunedTaskAndARemovedServiceFailTheRunWithoutAQuarantine() {
    app.push(app.image("1").running("sleep 86400"));
    create("web", app.latest(), "--stop-grace-period=3s", "--restart-delay=100ms");
    app.push(app.image("2"));

    CompletableFuture<Ran> pruned = CompletableFuture.supplyAsync(this::sync);
    awaitTask("desired=ready state=ready");
    engine.docker("container", "prune", "--force");
    assertThat(pruned.join().exits(1).output())
        .contains("its container was removed", "rolled back")
        .doesNotContain("quarantined");
    assertThat(served()).isEqualTo("1");

    ScriptedServer proxy = proxyEngine();
    proxy.on(
        UPDATE,
        request -> {
          WireResponse answer = proxy.forward(request);
          engine.docker("service", "rm", "web");
          return answer;
        });
    assertThat(sync().exits(1).output())
        .contains("removed service web")
        .doesNotContain("rolled back", "quarantined");
    agent.run("sync", "--restart").succeeds();
  }

  /** The second node is scripted, so this only plans. */
  @Test
  void aTaskOnAPausedNodeMovesOnlyIfAnotherNodeCanTakeIt() {
    app.push(TestIndex.of(app.image("1")));
    create("web", app.latest(), "--constraint=node.labels.zone != b", "--reserve-memory=8m");
    app.push(app.image("2"));
    setAvailability("pause");
    ScriptedServer proxy = proxyEngine();
    String refused = "takes no new task";
    Map<String, String> outcomeWithSecondNode =
        Map.of(
            "{}", "would update",
            "{'Spec':{'Labels':{'zone':'B'}}}", refused,
            "{'Status':{'State':'down'}}", refused,
            "{'Description':{'Resources':{'MemoryBytes':4000000}}}", refused,
            "{'Description':{'Platform':{'Architecture':'s390x'}}}", refused);

    outcomeWithSecondNode.forEach(
        (difference, outcome) -> {
          JsonNode nodes = engine.get("/nodes");
          ObjectNode second = nodes.get(0).<ObjectNode>deepCopy().put("ID", "second");
          second.withObject("/Spec").put("Availability", "active");
          JsonNode changed =
              Unchecked.get(
                  () ->
                      new ObjectMapper().readerForUpdating(second).readValue(Lab.json(difference)));
          proxy.clearScript();
          proxy.on("GET /nodes", request -> WireResponse.json(200, List.of(nodes.get(0), changed)));
          assertThat(agent.run("sync", "--dry-run", "--service=web").output())
              .as("%s with %s", difference, spec("web").at("/TaskTemplate/Placement"))
              .contains(outcome);
        });
  }

  /** A real manager takes over 20 seconds to notice, so its two answers are scripted. */
  @Test
  void withoutAQuorumOnlyServicesFail() {
    app.push(app.image("1"));
    engine.run("plain", app.latest());
    ScriptedServer proxy = proxyEngine();
    JsonNode leaderless =
        Lab.json(
            "{'ControlAvailable':true,'NodeID':'n1','Error':'%s'}",
            "rpc error: code = Unknown desc = The swarm does not have a leader.");
    proxy.on(
        "GET /info",
        request ->
            proxy.forward(request).withJson(info -> ((ObjectNode) info).set("Swarm", leaderless)));
    proxy.on("GET /services", ScriptedServer::stall);

    app.push(app.image("2"));
    agent.run("sync", "--container", "plain").succeeds();
    assertThat(engine.versionServedBy("plain")).isEqualTo("2");

    app.push(app.image("3"));
    assertThat(agent.json("sync", "--restart").exits(1).images())
        .map(report -> report.at("/error/message").asText())
        .satisfiesExactly(
            image -> assertThat(image).isEmpty(),
            services -> assertThat(services).contains("lost its quorum"));
    assertThat(engine.versionServedBy("plain")).isEqualTo("3");
    assertThat(sync().exits(1).output()).contains("lost its quorum");
  }
}
