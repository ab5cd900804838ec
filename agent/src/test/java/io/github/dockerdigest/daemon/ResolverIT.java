package io.github.dockerdigest.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.lab.ApiSession;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.Unchecked;
import io.github.dockerdigest.lab.WireRequest;
import io.github.dockerdigest.lab.WireResponse;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The resident agent on a compiler, which has no engine. */
class ResolverIT extends DaemonTest {
  private static final String COMPILER = "resolver-user: nobody\n";
  private static final String OFTEN = COMPILER + "tag-resolution-interval: 100ms\n";

  @BeforeEach
  void haveNoEngine() {
    agent.env("DOCKER_HOST", "unix://" + agent.home().resolve("no-engine.sock"));
  }

  @Test
  void catalogsShareOneLookupAndFollowAPushOrARevertButNotAStaleReplica() throws IOException {
    TestImage first = app.push(app.image("1"));
    serve(COMPILER);

    List<String> requests =
        app.agentRequestsDuring(
            () ->
                assertThat(Threads.map(Collections.nCopies(200, ""), 32, same -> digest()))
                    .containsOnly(first.digest()));
    assertThat(requests).containsOnlyOnce("HEAD manifests/latest").doesNotHaveDuplicates();

    TestImage second = app.push(app.image("2"));
    assertThat(digest()).isEqualTo(first.digest());
    http(WireRequest.of("POST", "/webhook?secret=" + SECRET)).ok();
    assertThat(digest()).isEqualTo(second.digest());

    app.answerStale(first, 4);
    http(WireRequest.of("POST", "/webhook?secret=" + SECRET)).ok();
    assertThat(digest()).isEqualTo(second.digest());

    app.push(first);
    http(WireRequest.of("POST", "/webhook?secret=" + SECRET)).ok();
    assertThat(digest()).isEqualTo(first.digest());
  }

  @Test
  void aBrokenPushOrAnOutageGivesTheLastGoodDigestAlsoAfterARestart() {
    TestImage image = app.push(app.image("1"));
    serve(OFTEN);
    digest();

    TestImage broken = app.push("broken", app.image("2"));
    app.deleteBlob(broken.topLayer());
    app.front()
        .on(
            ".*/manifests/latest",
            request ->
                app.front()
                    .forward(request.withTarget(request.target().replace("latest", "broken"))));
    Lab.await("a warning").until(() -> resolve().has("warning"));
    assertThat(digest()).isEqualTo(image.digest());
    daemon.stop();
    app.front().on(".*", request -> WireResponse.of(404));
    serve(OFTEN);

    JsonNode answer = resolve();

    assertThat(answer.path("digest").asText()).isEqualTo(image.digest());
    assertThat(answer.path("warning").asText()).contains("using the last known digest");
  }

  @Test
  void theSocketRefusesChangesAndWithoutPuppetDbStagesNone() {
    serve(COMPILER + "puppetdb-url: http://127.0.0.1:1\n");

    JsonNode reply = ask("{'op':'stage','certname':'web','images':[{'image':'a','canaries':'q'}]}");

    assertThat(reply.at("/images/0"))
        .isEqualTo(Lab.json("{'ensure':'present','staged':true,'noop':true}"));
    assertThat(reply.at("/warnings/0").asText())
        .startsWith("no image is updated: could not query PuppetDB");

    for (String operation : List.of("prefetch", "plan", "apply", "apply_copy", "facts", "status")) {
      assertThat(ask("{'op':'%s'}", operation).at("/error/message").asText())
          .contains("only resolves");
    }
  }

  @Test
  void theNewestTagFollowsAWebhookAndNeverGoesDown() throws IOException {
    List.of("1.0", "1.1", "2.0").forEach(tag -> app.push(tag, app.image(tag)));
    serve(OFTEN);
    assertThat(newest("").path("tag").asText()).isEqualTo("1.1");
    TestImage latest = app.push("1.2", app.image("1.2"));
    Lab.await("more lookups")
        .until(
            () ->
                newest("").path("tag").asText().equals("1.1")
                    && count("HEAD .*/manifests/1.1") > 3);
    assertThat(count("GET .*/tags/list.*")).isOne();
    assertThat(
            newest("'%s','%s','other:1.9'".formatted(app.tag("1.2"), app.tag("2.0")))
                .path("tag")
                .asText())
        .isEqualTo("1.2");

    String push = "{'events':[{'action':'push','target':{'repository':'%s','tag':'1.2'}}]}";
    http(WireRequest.of("POST", "/webhook?secret=" + SECRET)
            .withBody("application/json", Json.bytes(Lab.json(push, app.path()))))
        .ok();
    assertThat(newest("").path("tag").asText()).isEqualTo("1.2");
    assertThat(count("GET .*/tags/list.*")).isEqualTo(2);

    daemon.stop();
    app.deleteManifest(latest);
    serve(OFTEN);
    JsonNode answer = newest("");
    assertThat(answer.path("tag").asText()).isEqualTo("1.2");
    assertThat(answer.path("warning").asText()).contains("using the last known tag");
  }

  private JsonNode newest(String nodeImages) {
    return ask(
        "{'op':'newest','image':'%s','track':'minor','node_images':[" + nodeImages + "]}",
        app.tag("1.0"));
  }

  private long count(String regex) {
    return app.front().requests().stream().filter(request -> request.line().matches(regex)).count();
  }

  private String digest() {
    return resolve().path("digest").asText();
  }

  private JsonNode resolve() {
    return ask("{'op':'resolve','images':['%s']}", app.latest()).at("/images/0");
  }

  private JsonNode ask(String request, Object... arguments) {
    UnixDomainSocketAddress socket =
        UnixDomainSocketAddress.of(agent.home().resolve("agent-resolver.sock"));
    return Unchecked.get(
        () -> {
          try (SocketChannel channel = SocketChannel.open(socket)) {
            return new ApiSession(
                    Channels.newOutputStream(channel), Channels.newInputStream(channel))
                .ask(request, arguments);
          }
        });
  }
}
