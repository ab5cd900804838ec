package io.github.dockerdigest.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.WireRequest;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class HttpIT extends DaemonTest {
  @Test
  void servesMetricsHealthAndWebhooks() throws IOException {
    deploy();
    // It becomes stale too, and must not count for the alert.
    engine.run("opted-out", app.latest(), "--network=none", "--label=docker-digest.enable=false");
    app.push(app.image("2"));
    app.front()
        .on(
            "HEAD .*",
            request ->
                app.front()
                    .forward(request)
                    .withHeader("ratelimit-limit", "100;w=21600")
                    .withHeader("ratelimit-remaining", "76;w=21600"));

    String copy = "{source: '%s', target: '%s'}".formatted(app.latest(), repository().latest());
    serve("action: pull\ncopies: [" + copy + "]\n");
    awaitStatus("/copies/0/status", "current");
    awaitStatus("/images/0/status", "current");
    Lab.await("the pull is logged").until(() -> daemon.stderr().contains("pulled "));

    metricsPassPromtoolAndSoDoTheExampleRules();
    webhookNeedsTheSecretAndIsLimitedInSizeAndRate();
  }

  private void metricsPassPromtoolAndSoDoTheExampleRules() throws IOException {

    String metrics = http(WireRequest.of("GET", "/metrics")).ok().text();

    Child promtool = new Child(List.of("promtool", "check", "metrics"), Map.of());
    promtool.process().getOutputStream().write(metrics.getBytes(UTF_8));
    promtool.finish().succeeds();
    assertThat(metrics)
        .contains(
            "docker_digest_image_status{image=\"" + app.latest() + "\",status=\"current\"} 1.0\n",
            "docker_digest_stale_containers{image=\"" + app.latest() + "\"} 1.0\n",
            "docker_digest_updates_total 1.0\n",
            "docker_digest_rollbacks_total 0.0\n",
            "{code=\"200\",method=\"HEAD\",registry=",
            "docker_digest_registry_quota_remaining{registry=\""
                + app.front().host()
                + "\"} 76.0\n");
    Path rules = Lab.file("docs/alerts.yaml");
    Child.run("promtool", "check", "rules", rules.toString()).succeeds();
    assertThat(Pattern.compile("docker_digest_\\w+").matcher(Files.readString(rules)).results())
        .isNotEmpty()
        .allSatisfy(name -> assertThat(metrics).contains("# TYPE " + name.group() + " "));
    assertThat(http(WireRequest.of("GET", "/healthz")).ok().text()).isEqualTo("ok\n");
  }

  private void webhookNeedsTheSecretAndIsLimitedInSizeAndRate() throws IOException {

    closeLater(SocketChannel.open(listen))
        .write(UTF_8.encode("POST /webhook HTTP/1.1\r\nContent-Le"));
    WireRequest post = WireRequest.of("POST", "/webhook?secret=" + SECRET);
    WireRequest unrelated =
        post.withBody("application/json", "{\"repository\":\"someone/else\"}".getBytes(UTF_8));

    assertThat(http(post.withTarget("/webhook?secret=wrong")).status()).isEqualTo(401);
    assertThat(http(WireRequest.of("GET", "/webhook")).status()).isEqualTo(405);
    assertThat(http(post.withBody("application/json", new byte[(256 << 10) + 1])).status())
        .isEqualTo(413);
    assertThat(http(unrelated).text()).isEqualTo("images to check: 0\n");
    assertThat(http(post).text()).isEqualTo("images to check: 1\n");
    Lab.await("the limit")
        .pollInterval(Duration.ofMillis(1))
        .until(() -> http(post).status() == 429);
    assertThat(http(unrelated).status()).isEqualTo(202);
  }
}
