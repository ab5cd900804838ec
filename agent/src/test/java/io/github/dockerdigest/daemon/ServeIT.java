package io.github.dockerdigest.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.Cosign;
import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabRegistry;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestRepository;
import io.github.dockerdigest.lab.WireRequest;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(2)
class ServeIT extends DaemonTest {
  private static final String RESTART_OFTEN = "tag-resolution-interval: 300ms\naction: restart\n";

  @OnBothStores(byDefault = ImageStore.CONTAINERD)
  void aContainerFollowsItsTagAndABadImageIsRolledBackOnce() {
    deploy();
    serve(RESTART_OFTEN);

    app.push(app.image("2"));
    awaitNotifications("updated");
    app.push(app.image("3").running("exit 3"));
    awaitNotifications("updated", "rolled_back");
    awaitFullChecks(3);

    assertThat(engine.versionServedBy("web")).isEqualTo("2");
    assertThat(status().at("/images/0/reason").asText()).isEqualTo("quarantined");
    assertThat(status().path("degraded").asBoolean()).isFalse();
    assertThat(notifications).hasSize(2);
    assertThat(notifications.get(0).path("text").asText()).contains("(web): new content: 1 → 2");
  }

  @Test
  void aNotificationIsRetriedAndALabelCannotMentionTheChannel() {
    deploy();
    app.push(app.image("<!channel>@here"));
    deliveriesToRefuse.set(1);

    serve("action: pull\n");

    awaitNotifications("pulled");
    assertThat(notifications.get(0).path("text").asText()).endsWith("1 → &lt;!channel&gt;@ here");
  }

  @Test
  void theRegistrysOwnNotificationStartsAnUpdate() {
    String endpoint =
        "[{name: agent, url: 'http://127.0.0.1:%d/webhook', headers: {Authorization: ['Bearer"
            + " %s']}, timeout: 2s, threshold: 5, backoff: 100ms}]";
    LabRegistry notifying =
        closeLater(
            LabRegistry.start(
                Map.of(
                    "REGISTRY_NOTIFICATIONS_ENDPOINTS",
                    endpoint.formatted(listen.getPort(), SECRET))));
    TestRepository repository = closeLater(new TestRepository(notifying));
    repository.push(repository.image("1"));
    engine.run("web", repository.latest());
    serve("tag-resolution-interval: 1h\naction: restart\n");

    repository.push(repository.image("2"));

    awaitNotifications("updated");
    assertThat(engine.versionServedBy("web")).isEqualTo("2");
  }

  @Test
  void aRegistryOutageDegradesRestartsNothingAndClears() throws IOException {
    AtomicReference<LabRegistry> registry =
        new AtomicReference<>(closeLater(LabRegistry.shared().alsoServedWith(Map.of())));
    app.front().on(request -> true, request -> registry.get().send(request));
    deploy();
    String id = engine.containerId("web");
    serve(RESTART_OFTEN + "timeout: 500ms\n");

    registry.get().close();
    awaitStatus("/degraded", "true");
    awaitFullChecks(2);
    assertThat(http(WireRequest.of("GET", "/healthz")).ok().text()).isEqualTo("degraded\n");
    assertThat(agent.run("status", "--timeout=30s").stdout())
        .contains("is degraded", "cannot look up " + app.latest());
    registry.set(LabRegistry.shared());

    awaitStatus("/degraded", "false");
    awaitNotifications("degraded", "recovered");
    assertThat(engine.containerId("web")).isEqualTo(id);
  }

  @Test
  void itLearnsOfContainersFromEventsAlsoAfterAnEngineRestart() {
    TestImage image = app.push(app.image("1"));
    serve("tag-resolution-interval: 1h\naction: restart\n");

    engine.run("web", app.latest());
    awaitStatus("/images/0/containers/0/name", "web");
    engine.whileStopped(() -> awaitNotifications("degraded"));
    awaitNotifications("degraded", "recovered");
    engine.run("pinned", app.at(image));

    awaitStatus("/images/1/reason", "pinned");
    assertThat(Instant.parse(status().at("/images/0/next_resolution_time").asText()))
        .isAfter(
            Instant.parse(status().at("/images/0/last_resolution_time").asText())
                .plus(Duration.ofMinutes(50)));
    assertThat(status().at("/images/1/next_resolution_time").isNull()).isTrue();
    assertThat(
            app.agentRequestsDuring(
                () -> {
                  engine.docker("rename", "web", "www");
                  awaitStatus("/images/0/containers/0/name", "www");
                }))
        .isEmpty();
  }

  @Test
  void sighupReloadsGoodSettingsAndKeepsTheOldForBadOnes() {
    deploy();
    app.push(app.image("2"));
    serve("log-format: json\n");
    assertThat(engine.versionOf(app.latest())).isEqualTo("1");
    awaitNotifications("available");

    reload("log-format: json\naction: pul\n");
    Lab.await("the refusal").until(() -> daemon.stderr().contains("keeping the old settings"));
    reload("log-format: json\naction: pull\ndebug: true\n");

    awaitNotifications("available", "pulled");
    assertThat(engine.versionOf(app.latest())).isEqualTo("2");
    assertThat(engine.versionServedBy("web")).isEqualTo("1");
    String log = daemon.stop().succeeds().stderr();
    assertThat(log).doesNotContain(SECRET);
    assertThat(log.lines().map(line -> Lab.parse(line)).map(line -> line.path("event").asText()))
        .containsSubsequence("started", "status", "ready", "reloaded", "pulled", "stopping");
  }

  @Test
  void aNewSignatureRuleNeedsNoSighupAndHoldsAnImageUntilItIsSigned() {
    deploy();
    serve(RESTART_OFTEN);
    Cosign key = Cosign.newKey("shop");
    agent.settings(RESTART_OFTEN + "\n" + key.settings(app));
    Lab.await("the reload").until(() -> daemon.stderr().contains("read again"));

    // An editor may empty the file before it writes it.
    agent.settings("");
    awaitFullChecks(2);
    TestImage next = app.push(app.image("2"));

    Lab.await("the hold").until(() -> agent.json("status").stdout().contains("unsigned"));
    assertThat(engine.versionServedBy("web")).isEqualTo("1");

    key.sign(app, next, Cosign.Format.SIG_TAG);
    Lab.await("the update").until(() -> agent.run("history").stdout().contains("signed by key"));
    assertThat(engine.versionServedBy("web")).isEqualTo("2");
  }

  @Test
  void sigtermWaitsForARollback() {
    deploy();
    serve(RESTART_OFTEN);

    app.push(
        app.image("2")
            .running("sleep 1; exit 1")
            .with("{'Healthcheck':{'Test':['CMD','/none'],'Interval':9000000000}}"));
    awaitSwap();
    daemon.stop().succeeds();

    assertThat(engine.containerNames()).containsExactly("web");
    assertThat(engine.versionServedBy("web")).isEqualTo("1");
    awaitNotifications("rolled_back");
    assertThat(agent.run("status").exits(1).stderr()).contains("no resident agent answers");
  }

  @Test
  void sigtermLetsAGoodUpdateFinish() {
    deploy();
    serve(RESTART_OFTEN);
    app.push(
        app.image("2").with("{'Healthcheck':{'Test':['CMD-SHELL','true'],'Interval':1000000000}}"));
    awaitSwap();

    daemon.stop().succeeds();

    assertThat(engine.containerNames()).containsExactly("web");
    assertThat(engine.versionServedBy("web")).isEqualTo("2");
    awaitNotifications("updated");
  }

  @Test
  void withNoEngineItStillResolves() {
    TestImage image = app.push(app.image("1"));
    agent.env("DOCKER_HOST", "unix://" + agent.home().resolve("none"));
    serve("");
    assertThat(status().path("degraded").asBoolean()).isFalse();

    reload("images: ['" + app.latest() + "']\n");

    awaitStatus("/images/0/remote_digest", image.digest());
    assertThat(status().at("/causes/0/subject").asText()).isEqualTo("engine");
  }

  private void reload(String yaml) {
    agent.settings(yaml);
    Child.run("kill", "-HUP", String.valueOf(daemon.process().pid())).succeeds();
  }

  @Test
  void aRefusalIsOneDegradationUntilTheUpdatePasses() {
    deploy();
    engine.docker("pause", "web");
    app.push(app.image("2"));
    serve("action: restart\ntag-resolution-interval: 300ms\nnotify-events: [degraded, recovered]");

    awaitFullChecks(4);
    awaitNotifications("degraded");

    engine.docker("unpause", "web");
    awaitNotifications("degraded", "recovered");
  }
}
