package io.github.dockerdigest.fleet;

import static io.github.dockerdigest.fleet.SampleNode.digest;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.Cosign;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.WireRequest;
import io.github.dockerdigest.lab.WireResponse;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * {@code fleet} against a scripted PuppetDB, which can produce errors. spec/fleet uses the real
 * one.
 */
class FleetIT extends LabTest {
  private final List<SampleNode> nodes = new ArrayList<>();
  private final ScriptedServer puppetDb = closeLater(ScriptedServer.onLoopback(this::answer));

  @BeforeEach
  void nameTheServer() {
    agent.env("DOCKER_DIGEST_PUPPETDB_URL", "http://" + puppetDb.host());
  }

  @Test
  void everyPageCountsAndEachNodeIsInOneGroupAtMost() {
    for (int number = 0; number < 2500; number++) {
      nodes.add(new SampleNode("web" + number).assigned(number < 4 ? "1" : "2"));
    }
    nodes.set(0, new SampleNode("web0").has("1"));
    nodes.add(new SampleNode("canary").ran("1", 0, 100).runs("2", 100));
    nodes.add(new SampleNode("waiting").has("1").with("status", "held").with("reason", "window"));
    nodes.add(new SampleNode("cut-off").has("1").with("error_kind", "tls"));
    nodes.add(new SampleNode("hung\u001b[2J").broken());

    assertThat(agent.run("fleet", "app").succeeds().stdout())
        .containsPattern("app:latest +" + digest("2").abbreviated() + " +2497 +canary \\(since")
        .containsPattern("behind +rollout +4 +web0, web1, web2, 1 more")
        .containsPattern("held +window +1 +waiting")
        .containsPattern("degraded +tls +1 +cut-off")
        .containsPattern("\\(all\\) +degraded +timeout +1 +hung")
        .doesNotContain("\u001b");
    assertThat(agent.json("fleet").succeeds().json().path("nodes").asInt()).isEqualTo(2504);
  }

  @Test
  void theHighestNewerTagIsShown() {
    for (String newer : List.of("1.9", "1.10", "9.9\u001b[2J")) {
      nodes.add(new SampleNode("web" + nodes.size()).tag("1.0").has("1").with("newer_tag", newer));
    }

    assertThat(agent.run("fleet", "app:1.0").succeeds().stdout())
        .containsPattern("NEWER TAG\napp:1.0 +1.10\n");
    assertThat(agent.json("fleet", "app:1.0").json().at("/images/0/newer_tag").asText())
        .isEqualTo("1.10");
  }

  @Test
  void aStagedNodeGetsAPromotedDigestOnlyOnceItIsSigned() {
    TestImage image = app.push(app.image("2"));
    String canary =
        new SampleNode("canary")
            .runs("2", 0)
            .fact
            .toString()
            .replace(SampleNode.IMAGE, app.latest())
            .replace(digest("2").toString(), image.digest());
    puppetDb.on(
        request -> true,
        request ->
            WireResponse.json(
                200,
                List.of(
                    Map.of(
                        "certname",
                        "canary",
                        "timestamp",
                        Instant.now().toString(),
                        "facts.docker_image_digests",
                        Lab.json(canary)))));
    Cosign key = Cosign.newKey("shop");
    agent.settings(key.settings(app));
    String stage =
        "{'op':'stage','certname':'web','fact':{'images':{'%s':{'local_digest':'%s'}}},'images':[{'image':'%1$s','canaries':'q'}]}";

    JsonNode refused = agent.api().ask(stage, app.latest(), digest("1"));
    assertThat(refused.at("/images/0/ensure").asText()).isEqualTo("present");
    assertThat(refused.path("warnings").toString()).contains("it has no signature");
    assertThat(agent.api().ask(stage, app.latest(), image.digest()).at("/images/0/ensure").asText())
        .as("a node that has it")
        .isEqualTo(image.digest());

    key.sign(app, image, Cosign.Format.BUNDLE);
    assertThat(agent.api().ask(stage, app.latest(), digest("1")).at("/images/0/ensure").asText())
        .isEqualTo(image.digest());
  }

  @Test
  void theNextServerIsTriedIfOneIsDown() {
    agent.env("DOCKER_DIGEST_PUPPETDB_URL", "http://127.0.0.1:1,http://" + puppetDb.host());

    assertThat(agent.run("fleet").succeeds().stdout()).contains("No node in PuppetDB");
  }

  @Test
  void eachServerErrorHasItsKind() {
    assertFails("unauthorized", request -> WireResponse.of(403));
    assertFails("bad_response", request -> WireResponse.of(200).withBody("<html>"));
    assertFails("bad_response", request -> WireResponse.of(200).withBody("[{\"certname\":\"a\"}"));
    assertFails("timeout", ScriptedServer::stall);
  }

  @Test
  void withoutAnAddressTheErrorNamesTheSetting() {
    agent.unset("DOCKER_DIGEST_PUPPETDB_URL");

    assertThat(agent.run("fleet", "--puppet-confdir", agent.home().toString()).exits(1).stderr())
        .contains("puppetdb.conf has no server_urls", "--puppetdb-url");
  }

  @Test
  void readsTheAddressFromPuppetdbConf() {
    agent.unset("DOCKER_DIGEST_PUPPETDB_URL");
    Lab.write(
        agent.home().resolve("puppetdb.conf"),
        "[main]\r\nserver_urls = http://" + puppetDb.host() + "/\r\n");

    agent.run("fleet", "--puppet-confdir", agent.home().toString()).succeeds();
  }

  private void assertFails(String kind, ScriptedServer.Handler fault) {
    puppetDb.clearScript();
    puppetDb.on(".*", fault);

    JsonNode error = agent.json("fleet", "--timeout=1s").exits(1).json().path("error");

    assertThat(error.path("kind").asText()).as("%s", error).isEqualTo(kind);
    assertThat(error.path("message").asText()).contains(puppetDb.host());
  }

  private WireResponse answer(WireRequest request) {
    JsonNode query = request.json().path("query");
    Set<String> page = Set.copyOf(Json.strings(query.at("/2/2/2/1")));
    return WireResponse.json(
        200,
        nodes.stream()
            .filter(node -> query.isTextual() || page.contains(node.certname))
            .map(node -> Map.of("certname", node.certname, "facts.docker_image_digests", node.fact))
            .toList());
  }
}
