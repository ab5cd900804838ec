package io.github.dockerdigest.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestRepository;
import io.github.dockerdigest.lab.WireRequest;
import io.github.dockerdigest.lab.WireResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CopiesIT extends DaemonTest {
  private final TestRepository mirror = repository();
  private final String copies =
      "copies: [{source: '%s', target: '%s'}]\n".formatted(app.latest(), mirror.latest());

  @BeforeEach
  void haveNoEngine() {
    agent.env("DOCKER_HOST", "unix://" + agent.home().resolve("no-engine.sock"));
  }

  @Test
  void eachIntervalUpdatesTheTargetAndOnlyAFailingCopyDegradesTheAgent() throws IOException {
    TestImage image = app.push(app.image("1"));
    serve(copies + "tag-resolution-interval: 300ms\n");
    awaitNotifications("copied");
    assertThat(status().path("degraded").asBoolean()).isFalse();

    TestImage stray = mirror.push(app.image("stray"));
    awaitNotifications("copied", "copied");
    assertThat(notifications.get(1).path("from").asText()).isEqualTo(stray.digest());
    assertThat(notifications.get(1).path("to").asText()).isEqualTo(image.digest());
    assertThat(notifications.get(1).path("by").asText()).isEqualTo("resident");

    mirror.front().on(".*", request -> WireResponse.of(403));
    awaitNotifications("copied", "copied", "degraded");
    assertThat(status().at("/causes/0/subject").asText()).isEqualTo("copy to " + mirror.latest());
    assertThat(agent.run("status").stdout())
        .containsSubsequence("COPY", mirror.latest(), app.latest(), "unknown", "unauthorized");
    assertThat(metrics()).contains(gauge(0), "docker_digest_degraded 1.0\n");

    mirror.front().clearScript();
    awaitNotifications("copied", "copied", "degraded", "recovered");
    assertThat(metrics()).contains(gauge(1), "docker_digest_copies_total 2.0\n");

    String signatureTag = image.digest().replace(':', '-') + ".sig";
    TestImage signature = app.push(signatureTag, app.image("signature"));
    awaitNotifications("copied", "copied", "degraded", "recovered", "copied");
    assertThat(Child.run("crane", "digest", mirror.tag(signatureTag)).succeeds().stdout())
        .contains(signature.digest());
    assertThat(daemon.stderr())
        .contains("copied " + mirror.latest() + ": from " + app.latest(), "is current: a copy of");
  }

  @Test
  void aWebhookForTheSourceStartsACopyAndPuppetsListNeedsNoReload() throws IOException {
    serve(copies + "tag-resolution-interval: 1h\n");
    awaitStatus("/copies/0/error/kind", "not_found");
    TestImage image = app.push(app.image("1"));

    assertThat(webhook(mirror)).isEqualTo("images to check: 0\n");
    assertThat(webhook(app)).isEqualTo("images to check: 1\n");
    awaitStatus("/copies/0/target_digest", image.digest());

    Path list =
        Lab.write(
            agent.home().resolve("puppet-copies.json"),
            Lab.json(
                    "{'version':1,'copies':[{'source':'UPPER','target':'x'},{'source':'%s','target':'%s'}]}",
                    app.latest(), mirror.name() + ":puppet")
                .toString());
    awaitStatus("/copies/1/target_digest", image.digest());
    assertThat(daemon.stderr()).containsOnlyOnce("leaving out a copy");

    Files.delete(list);
    Lab.await("the copy is dropped").until(() -> status().path("copies").size() == 1);
  }

  private String webhook(TestRepository about) throws IOException {
    byte[] body = Lab.json("{'repository':'%s'}", about.path()).toString().getBytes(UTF_8);
    return http(WireRequest.of("POST", "/webhook?secret=" + SECRET)
            .withBody("application/json", body))
        .text();
  }

  private String metrics() throws IOException {
    return http(WireRequest.of("GET", "/metrics")).ok().text();
  }

  private String gauge(int value) {
    return "docker_digest_copy_current{image=\"%s\",source=\"%s\"} %d.0\n"
        .formatted(mirror.latest(), app.latest(), value);
  }
}
