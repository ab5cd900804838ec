package io.github.dockerdigest.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.Wire;
import io.github.dockerdigest.lab.WireRequest;
import io.github.dockerdigest.lab.WireResponse;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** A test with a resident agent in a separate JVM. */
abstract class DaemonTest extends LabTest {
  static final String SECRET = "correct-horse-battery";

  final InetSocketAddress listen = new InetSocketAddress("127.0.0.1", Lab.freePort());
  final List<JsonNode> notifications = new CopyOnWriteArrayList<>();
  final AtomicInteger deliveriesToRefuse = new AtomicInteger();
  Child daemon;

  /** Sets {@code notify-url} to a server that fills {@link #notifications}. */
  ScriptedServer receive() {
    ScriptedServer receiver =
        closeLater(
            ScriptedServer.onLoopback(
                request -> {
                  if (deliveriesToRefuse.getAndDecrement() > 0) {
                    return WireResponse.of(503);
                  }
                  notifications.add(request.json());
                  return WireResponse.of(200);
                }));
    agent.env("DOCKER_DIGEST_NOTIFY_URL", "http://" + receiver.host() + "/hooks/" + SECRET);
    agent.env("DOCKER_DIGEST_SETTLE", "200ms");
    return receiver;
  }

  /** Returns once the first check has ended. {@code yaml} adds to the settings. */
  void serve(String yaml) {
    receive();
    agent.env("DOCKER_DIGEST_LISTEN", "127.0.0.1:" + listen.getPort());
    agent.env(
        "DOCKER_DIGEST_WEBHOOK_SECRET_FILE",
        Lab.write(agent.home().resolve("secret"), "\uFEFF" + SECRET + "\r\n").toString());
    agent.settings(yaml);
    daemon = agent.start("serve");
    daemon.awaitReady(() -> daemon.stderr().contains("the agent follows"));
  }

  void deploy() {
    app.push(app.image("1"));
    engine.run("web", app.latest());
  }

  JsonNode status() {
    return agent.json("status", "--timeout=30s").succeeds().json();
  }

  void awaitStatus(String pointer, String value) {
    Lab.await(pointer + " is " + value).until(() -> status().at(pointer).asText().equals(value));
  }

  /** Waits until the old container has been renamed, and the health check is about to start. */
  void awaitSwap() {
    Lab.await("the swap")
        .until(() -> engine.containerNames().stream().anyMatch(name -> name.contains("-old-")));
  }

  void awaitNotifications(String... events) {
    Lab.await("notifications").until(() -> notifications.size() >= events.length);
    assertThat(notifications)
        .extracting(body -> body.path("event").asText())
        .containsExactly(events);
  }

  /** Waits until the tag has been resolved this many more times. */
  void awaitFullChecks(int count) {
    for (int cycle = 0; cycle < count; cycle++) {
      String last = status().at("/images/0/last_resolution_time").asText();
      Lab.await("a cycle")
          .until(() -> !status().at("/images/0/last_resolution_time").asText().equals(last));
    }
  }

  WireResponse http(WireRequest request) throws IOException {
    return Wire.send(listen, request);
  }
}
