package io.github.dockerdigest.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.auth.TestAuthority;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabRegistry;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.registry.RemoteAddress;
import io.github.dockerdigest.registry.Tinyproxy;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;

class DoctorIT extends LabTest {
  @Test
  void checksEveryStepOfTheFollowedImagesAndShowsTheQuota() {
    app.push(app.image("1"));
    engine.docker("create", app.latest());
    engine.docker("create", engine.image(app.latest()).path("Id").asText());
    app.front()
        .on(
            "HEAD .*",
            request ->
                app.front()
                    .forward(request)
                    .withHeader("ratelimit-limit", "100;w=21600")
                    .withHeader("ratelimit-remaining", "76;w=21600"));

    JsonNode found = agent.json("doctor").succeeds().json();

    assertThat(found.path("healthy").asBoolean()).isTrue();
    assertThat(found.path("images"))
        .singleElement()
        .satisfies(
            image ->
                assertThat(steps(image))
                    .containsExactly(
                        "dns ok",
                        "proxy ok",
                        "connection ok",
                        "tls ok",
                        "credentials ok",
                        "manifest ok"));
    assertThat(agent.run("doctor").succeeds().stdout())
        .contains(
            "classic image store",
            engine.host(),
            "plain HTTP",
            "allows 100 pulls per 6h, and 76 are left");
  }

  @Test
  void stopsAtTheStepThatFailsAndGivesItsRemedy() {
    TestImage broken = app.push("broken", app.image("1"));
    app.deleteBlob(broken.topLayer());
    String locked =
        closeLater(LabRegistry.shared().alsoServedWith(LabRegistry.basicAuth("ci", "right")))
            .host();
    String untrusted =
        closeLater(
                RemoteAddress.reach(
                    closeLater(
                            LabRegistry.shared()
                                .alsoServedWith(RemoteAddress.tls(new TestAuthority())))
                        .host()))
            .host();
    Tinyproxy proxy = closeLater(new Tinyproxy("ConnectPort 443"));
    agent.env("HTTPS_PROXY", proxy.host()).env("NO_PROXY", "unknown.invalid," + untrusted);
    agent.login(locked, "ci", "planted-secret");

    Ran ran =
        agent
            .json(
                "doctor",
                "Nginx",
                "unknown.invalid/app",
                RemoteAddress.ADDRESS + ":5000/app",
                "127.0.0.1:" + Lab.freePort() + "/app",
                untrusted + "/app",
                locked + "/app",
                app.tag("absent"),
                app.tag("broken"))
            .exits(1);

    Iterator<JsonNode> images = ran.images().iterator();
    assertEndsAt(images.next(), "reference", "nginx");
    assertEndsAt(images.next(), "dns", "check the name");
    assertEndsAt(images.next(), "proxy", "NO_PROXY");
    assertEndsAt(images.next(), "connection", "check that it runs");
    assertEndsAt(images.next(), "tls", "/etc/docker/certs.d/" + untrusted + "/ca.crt");
    assertEndsAt(images.next(), "credentials", "config.json", "docker login " + locked);
    assertEndsAt(images.next(), "manifest", "check the name");
    assertEndsAt(images.next(), "manifest", broken.topLayer().digest(), "push the image again");
    assertThat(ran.output()).doesNotContain("planted-secret");
  }

  @Test
  void checksTheRegistryWithoutAnEngine() {
    app.push(app.image("1"));
    agent.env("DOCKER_HOST", "unix://" + agent.home().resolve("absent.sock"));

    Ran ran = agent.json("doctor", app.latest()).exits(1);

    assertThat(ran.json().at("/engine/status").asText()).isEqualTo("failed");
    assertThat(ran.json().at("/engine/detail").asText()).contains("absent.sock", "start Docker");
    assertThat(steps(ran.image())).endsWith("manifest ok");
  }

  @Test
  void anUnreachableDockerHubIsOnlyAWarningIfAMirrorResponds() {
    app.push(app.image("1"));
    ScriptedServer scripted = proxyEngine();
    scripted.on(
        "GET /info",
        request ->
            scripted
                .forward(request)
                .withJson(
                    info ->
                        ((ObjectNode) info.path("RegistryConfig"))
                            .putArray("Mirrors")
                            .add("http://" + app.front().host() + "/")));
    String closed = "127.0.0.1:" + Lab.freePort();
    agent.env("HTTPS_PROXY", closed);

    JsonNode mirrored = agent.json("doctor", app.path()).succeeds().image();
    assertThat(steps(mirrored))
        .containsExactly("mirror ok", "dns ok", "proxy warning", "credentials ok", "manifest ok");
    assertThat(mirrored.at("/steps/4/detail").asText()).contains("from " + app.front().host());

    assertEndsAt(
        agent.json("doctor", app.path(), "--registry-mirror", "none").exits(1).image(),
        "proxy",
        closed);
    assertThat(
            steps(
                agent
                    .json("doctor", app.path(), "--registry-mirror", "http://" + closed)
                    .exits(1)
                    .image()))
        .containsExactly("mirror warning", "dns ok", "proxy failed");
  }

  private static List<String> steps(JsonNode image) {
    return Json.elements(image.path("steps")).stream()
        .map(step -> step.path("step").asText() + " " + step.path("status").asText())
        .toList();
  }

  private static void assertEndsAt(JsonNode image, String step, String... remedy) {
    List<String> steps = steps(image);
    assertThat(steps)
        .as(image.toString())
        .endsWith(step + " failed")
        .filteredOn(each -> !each.endsWith(" ok"))
        .hasSize(1);
    assertThat(image.path("steps").get(steps.size() - 1).path("detail").asText()).contains(remedy);
  }
}
