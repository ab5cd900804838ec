package io.github.dockerdigest.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Lines;
import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.Ran;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class SocketIT extends DaemonTest {
  @Test
  void puppetAndTheResidentAgentAtOnceRestartAContainerOnce() throws IOException {
    deploy();
    serve("tag-resolution-interval: 100ms\n");
    JsonNode resource =
        Lab.json("{'image':'%s','containers':['web'],'between_runs':true}", app.latest());
    SocketChannel puppet = connect();
    ask(puppet, "{\"op\":\"prefetch\",\"resources\":[" + resource + "]}");
    ask(puppet, "{\"op\":\"plan\",\"resource\":" + resource + "}");
    app.push(app.image("2"));
    Lab.await("the resident agent's pull").until(() -> engine.hasImage(app.at(app.image("2"))));

    // Puppet still holds the answer from before the push, which must not downgrade the container.
    JsonNode verdict = ask(puppet, "{\"op\":\"apply\",\"resource\":" + resource + "}");

    assertThat(verdict.path("message").asText()).endsWith("(changed outside Puppet)");
    awaitFullChecks(2);
    awaitNotifications("updated");
    assertThat(engine.versionServedBy("web")).isEqualTo("2");
  }

  @Test
  void aRequestWithNewSettingsDoesNotDisturbARunningUpdate() throws IOException {
    deploy();
    serve("tag-resolution-interval: 300ms\naction: restart\n");
    app.push(
        app.image("2").with("{'Healthcheck':{'Test':['CMD-SHELL','true'],'Interval':2000000000}}"));
    awaitSwap();

    agent.settings("timeout: 29s\n");
    assertThat(ask(connect(), "{\"op\":\"instances\"}").path("instances")).isNotEmpty();

    awaitNotifications("updated");
    assertThat(daemon.stderr()).doesNotContain("error", "warning");
    assertThat(engine.containerNames()).containsExactly("web");
  }

  @Test
  void badClientsAndASecondAgentAreRefusedAndAStaleSocketIsReplaced() throws IOException {
    serve("");
    for (int client = 0; client < 100; client++) {
      connect().write(UTF_8.encode("{\"op\": \"hel"));
    }
    SocketChannel garbled = connect();

    assertThat(ask(garbled, "\0\u00ff not JSON").at("/error/kind").asText()).isEqualTo("config");
    assertThat(ask(garbled, "x".repeat(9 << 20)).at("/error/message").asText()).contains("8 MiB");
    assertThat(ask(garbled, "{\"op\":\"facts\"}").at("/fact/degraded").asText()).isEqualTo("false");
    assertThat(status().path("degraded").asText()).isEqualTo("false");

    assertThat(
            ask(
                    connect(),
                    "{\"op\":\"hello\",\"protocol\":1,\"environment\":{\"DOCKER_HOST\":\"tcp://other\"}}")
                .at("/error/message")
                .asText())
        .contains("another DOCKER_HOST");
    assertThat(agent.start("serve").finish().exits(1).stderr())
        .contains("another agent is serving it");

    daemon.kill();
    serve("");

    assertThat(status().path("degraded").asText()).isEqualTo("false");
  }

  @Test
  void anotherUserCannotUseTheSocketWhateverItsMode() throws IOException {
    Path socket = Lab.directory("open").resolve("agent.sock");
    Child.run(
            "chmod",
            "a+rx",
            socket.getParent().toString(),
            socket.getParent().getParent().toString())
        .succeeds();
    agent.env("DOCKER_DIGEST_SOCKET", socket.toString());
    serve("");
    String client =
        "s = UNIXSocket.new(ARGV[0]); (s.puts('{\"op\":\"status\"}'); print s.gets) rescue nil";
    Function<String, Ran> as =
        uid ->
            Child.run(
                "setpriv", "--reuid", uid, "ruby", "-rsocket", "-e", client, socket.toString());

    assertThat(as.apply("0").succeeds().stdout()).contains("degraded");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(socket)))
        .isEqualTo("rw-------");
    assertThat(as.apply("65534").stderr()).contains("Permission denied");
    Files.setPosixFilePermissions(socket, PosixFilePermissions.fromString("rw-rw-rw-"));
    assertThat(as.apply("65534").succeeds().stdout()).isEmpty();
  }

  private SocketChannel connect() throws IOException {
    return closeLater(
        SocketChannel.open(UnixDomainSocketAddress.of(agent.home().resolve("agent.sock"))));
  }

  private static JsonNode ask(SocketChannel channel, String line) throws IOException {
    Channels.newOutputStream(channel).write((line + "\n").getBytes(UTF_8));
    return Json.parse(new Lines(Channels.newInputStream(channel), 1 << 20).next());
  }
}
