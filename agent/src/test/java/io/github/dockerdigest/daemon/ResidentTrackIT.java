package io.github.dockerdigest.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.WireRequest;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class ResidentTrackIT extends DaemonTest {
  @Test
  void aListIsKeptUntilAWebhookNamesItsRepository() throws IOException {
    publish("1.0");
    engine.run("web", app.tag("1.0"), "--network=none");
    serve("track: minor\ntag-resolution-interval: 200ms\n");
    publish("1.1");
    awaitFullChecks(2);
    assertThat(lists()).isOne();
    assertThat(metrics()).doesNotContain("image_newer_tag{");

    announce("1.1");

    String metric = "docker_digest_image_newer_tag{image=\"%s\",newer_tag=\"1.1\"} 1.0\n";
    Lab.await("the metric").until(() -> metrics().contains(metric.formatted(app.tag("1.0"))));
    awaitFullChecks(2);
    assertThat(lists()).isEqualTo(2);
    assertThat(agent.api().ask("{'op':'facts'}").findValuesAsText("newer_tag"))
        .containsExactly("1.1");
  }

  @Test
  void aWebhookMovesAContainerBeforeTheNextCheck() throws IOException {
    publish("1.0");
    publish("1.1");
    engine.run("web", app.tag("1.0"), "--network=none");
    serve(
        "action: restart\ntag-resolution-interval: 1h\nimages: {'%s': {track: minor}}"
            .formatted(app.tag("1.0")));
    awaitNotifications("updated");
    publish("1.2");

    announce("1.2");

    awaitNotifications("updated", "updated");
    assertThat(engine.versionServedBy("web")).isEqualTo("1.2");
    assertThat(lists()).isEqualTo(2);
    Lab.await("only the new tag is reported")
        .untilAsserted(
            () ->
                assertThat(metrics().lines().filter(line -> line.contains("image_status{")))
                    .isNotEmpty()
                    .allMatch(line -> line.contains(app.tag("1.2"))));
    assertThat(metrics()).doesNotContain("image_newer_tag{");
  }

  private void publish(String tag) {
    app.push(tag, app.image(tag));
  }

  private void announce(String tag) throws IOException {
    String push = "{'events':[{'action':'push','target':{'repository':'%s','tag':'%s'}}]}";
    http(WireRequest.of("POST", "/webhook?secret=" + SECRET)
            .withBody("application/json", Json.bytes(Lab.json(push, app.path(), tag))))
        .ok();
  }

  private String metrics() throws IOException {
    return http(WireRequest.of("GET", "/metrics")).ok().text();
  }

  private long lists() {
    return app.front().requests().stream()
        .filter(each -> each.line().contains("tags/list"))
        .count();
  }
}
