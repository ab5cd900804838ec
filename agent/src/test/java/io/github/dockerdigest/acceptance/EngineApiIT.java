package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.lab.ApiSession;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedEngine;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.WireRequest;
import io.github.dockerdigest.lab.WireResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Engines that are older, newer or stranger than the lab's own. */
class EngineApiIT extends LabTest {
  @Test
  void theApiVersionIsNegotiatedAgainAfterAnUpgradeOfTheEngine() {
    app.push(app.image("1"));
    ScriptedServer scripted = connect(ScriptedEngine.speaking(24, 43));
    ApiSession api = agent.api();
    Runnable plan = () -> api.plan("{'image':'%s'}", app.latest()).is("change");

    assertThat(versions(scripted.requestsDuring(plan))).containsOnly(43);

    ScriptedEngine.advertise(scripted, 44, 52);
    assertThat(versions(scripted.requestsDuring(plan))).last().isEqualTo(52);
  }

  @Test
  void fieldsThatTypedModelsRefuseDoNotMatter() {
    app.push(app.image("1"));
    engine.docker("create", "--name=web", app.latest());
    JsonNode capabilities = Lab.json("['CAP_NET_ADMIN','net_raw','ALL','CAP_INVENTED']");
    proxyEngine()
        .on("GET /containers/\\w+/json.*", edited("/HostConfig", "CapAdd", capabilities))
        .on(
            "GET /images/.+/json.*",
            edited("/Config", "ExposedPorts", Lab.json("{'8000-8010/tcp':{}}")));

    assertThatImage(agent.json("check").succeeds())
        .is("current", "same_digest")
        .hasContainers(Map.of("web", false));
  }

  @Test
  void aContainerThatVanishesDuringASweepIsNoFailure() {
    app.push(app.image("1"));
    engine.docker("create", "--name=web", app.latest());
    engine.docker("create", "--name=job", app.latest());
    proxyEngine()
        .on(
            "GET /containers/json.*",
            request -> {
              WireResponse list = engine.send(request);
              engine.tryDocker("rm", "job");
              return list;
            });

    assertThatImage(agent.json("check").succeeds()).is("current");
  }

  @Test
  void anEngineThatHangsIsGivenUpOn() {
    connect(ScriptedServer.onUnixSocket(ScriptedServer::stall));

    Ran ran = agent.json("check", "--timeout=500ms", app.latest()).exits(1);

    assertThatImage(ran).is("unknown");
    assertThat(ran.image().at("/error/message").asText()).contains("engine", "500ms");
  }

  @Test
  void anotherServerOnTheSocketIsAClearError() {
    connect(ScriptedServer.onUnixSocket(request -> WireResponse.of(200).withBody("<html>")));

    assertThatImage(agent.json("check", app.latest()).exits(1)).failedWith("engine");
  }

  private ScriptedServer.Handler edited(String pointer, String field, JsonNode value) {
    return request -> {
      WireResponse real = engine.send(request);
      return real.status() != 200
          ? real
          : real.withJson(inspect -> inspect.withObject(pointer).set(field, value));
    };
  }

  private static List<Integer> versions(List<WireRequest> requests) {
    return requests.stream()
        .flatMap(request -> ScriptedEngine.minorVersion(request).stream())
        .toList();
  }
}
