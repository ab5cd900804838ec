package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Version;
import io.github.dockerdigest.lab.ApiSession;
import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The requests of docs/protocol.md, whatever the resource. */
class ApiIT extends LabTest {
  @Test
  void answersHelloAndEndsWithItsInput() throws IOException {
    Child child = agent.start("api");
    child.process().getOutputStream().write("{\"op\":\"hello\",\"protocol\":1}\n".getBytes(UTF_8));

    assertThat(child.finish().succeeds().json())
        .isEqualTo(Lab.json("{'protocol':1,'version':'%s'}", Version.NUMBER));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{'op':'hello','protocol':99}|99",
        "{'op':'explode'}|explode",
        "{'op':'instances','colour':'red'}|colour",
        "{'op':'plan','resource':{'password':hunter2}}|JSON",
        "[]|object",
      })
  void aBadRequestGetsAnErrorAndTheAgentKeepsServing(String request, String hint) {
    ApiSession api = agent.api();

    JsonNode reply = api.sendLine(request.replace('\'', '"'));

    assertThat(reply.at("/error/message").asText()).contains(hint).doesNotContain("hunter2");
    assertThat(api.ask("{'op':'hello','protocol':2}").path("protocol").asInt()).isEqualTo(2);
  }

  @Test
  void settingsAreReadAgainForEveryRequest() {
    agent.settings("timout: 5s\n");
    ApiSession api = agent.api();
    assertThat(api.ask("{'op':'instances'}").at("/error/kind").asText()).isEqualTo("config");

    agent.settings("timeout: 5s\n");

    assertThat(api.ask("{'op':'instances'}")).isEqualTo(Lab.json("{'instances':[]}"));
  }

  @OnBothStores
  void instancesListsTheHostsTags() {
    TestIndex index = app.push(TestIndex.of(app.image("1")));
    agent.run("sync", app.latest()).succeeds();

    assertThat(agent.api().ask("{'op':'instances'}"))
        .isEqualTo(
            Lab.json(
                "{'instances':[{'image':'%s','digest':'%s','platform':'%s'}]}",
                app.latest(), index.digest(), app.image("1").platform()));
  }

  @OnBothStores
  void theFactIsReturnedAndLeftOnDisk() throws IOException {
    TestImage first = app.push(app.image("1"));
    engine.docker("create", "--name=web", app.latest());
    TestImage second = app.push(app.image("2"));

    JsonNode fact = agent.api().ask("{'op':'facts','deadline_seconds':30}").path("fact");

    assertThat(fact)
        .isEqualTo(
            Lab.json(
                """
                {'updates_available': 1, 'degraded': false, 'images': {'%s': {
                  'status': 'outdated', 'reason': 'new_content',
                  'local_digest': '%s', 'remote_digest': '%s',
                  'containers': ['web'], 'stale_containers': []}}}
                """,
                app.latest(), first.digest(), second.digest()));
    JsonNode onDisk = Json.parse(Files.readAllBytes(agent.stateDirectory().resolve("fact.json")));
    assertThat(onDisk.path("fact")).isEqualTo(fact);
  }

  @Test
  void theFactIsNullWithoutAnEngine() {
    agent.env("DOCKER_HOST", "unix://" + agent.home().resolve("no-engine"));

    assertThat(agent.api().ask("{'op':'facts','deadline_seconds':30}"))
        .isEqualTo(Lab.json("{'fact':null}"));
  }

  @Test
  void theFactGivesWhatItHasWhenTheEngineIsSlowAndCatchesUp() {
    app.push("other", app.push(app.image("1")));
    List<String> images = List.of(app.latest(), app.tag("other"));
    images.forEach(image -> engine.docker("create", image));
    ScriptedServer proxy = proxyEngine();
    Function<String, JsonNode> factWithStalled =
        tag -> {
          proxy.clearScript();
          proxy.on("GET /images/.*" + tag + "/json.*", ScriptedServer::stall);
          return agent.api().ask("{'op':'facts','deadline_seconds':4}").path("fact");
        };

    JsonNode first = factWithStalled.apply("other");
    assertThat(first.path("error_kind").asText()).isEqualTo("timeout");
    assertThatImage(first.path("images").path(app.latest())).is("current");
    assertThatImage(first.path("images").path(app.tag("other"))).has("error_kind", "timeout");

    JsonNode second = factWithStalled.apply("latest");
    assertThat(second.path("degraded").asBoolean()).as("%s", second).isFalse();
    images.forEach(image -> assertThatImage(second.path("images").path(image)).is("current"));
  }

  @Test
  void theFactKeepsItsDeadlineWhenTheRegistryHangs() {
    app.push(app.image("1"));
    engine.docker("create", app.latest());
    app.front().on(".*", ScriptedServer::stall);
    agent.settings("timeout: 1h\n");

    JsonNode fact = agent.api().ask("{'op':'facts','deadline_seconds':2}").path("fact");

    assertThat(fact.path("degraded").asBoolean()).isTrue();
    assertThatImage(fact.path("images").path(app.latest()))
        .is("unknown")
        .has("error_kind", "timeout");
  }
}
