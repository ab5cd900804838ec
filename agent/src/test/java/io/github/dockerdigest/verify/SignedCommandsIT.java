package io.github.dockerdigest.verify;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.lab.ApiSession;
import io.github.dockerdigest.lab.Cosign.Format;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabRegistry;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedEngine;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import io.github.dockerdigest.lab.TestRepository;
import io.github.dockerdigest.lab.WireResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The commands and Puppet functions that need no engine give out only what is signed. */
class SignedCommandsIT extends SignatureFixture {
  @Test
  void anUnsignedNewerTagIsNeverChosen() {
    SHOP.sign(app, app.push("1.0.0", app.image("1")), Format.SIG_TAG);
    TestImage second = SHOP.sign(app, app.push("1.1.0", app.image("2")), Format.BUNDLE);
    app.push("1.2.0", app.image("3"));

    Ran ran = agent.json("resolve", "--track", "minor", app.tag("1.0.0")).succeeds();
    assertThat(ran.image().path("pinned").asText())
        .isEqualTo(app.tag("1.1.0") + "@" + second.digest());
    assertThat(ran.stderr()).contains("passing over " + app.tag("1.2.0") + ": it has no signature");

    Path file =
        Lab.write(Lab.directory("files").resolve("Dockerfile"), "FROM " + app.tag("1.0.0") + "\n");
    agent.run("pin", "--track", "minor", file.toString()).succeeds();
    assertThat(file).content().startsWith("FROM " + app.tag("1.1.0"));

    String newest = "{'op':'newest','image':'%s','track':'minor'}";
    assertThat(agent.api().ask(newest, app.tag("1.0.0")).path("tag").asText()).isEqualTo("1.1.0");
    JsonNode ahead =
        agent
            .api()
            .ask(
                "{'op':'newest','image':'%s','track':'minor','node_images':['%s']}",
                app.tag("1.0.0"), app.tag("1.2.0"));
    assertThat(ahead.path("tag").textValue()).isNull();
    assertThat(ahead.path("warning").asText()).contains("1.2.0", "it has no signature");
    app.push("1.1.0", app.image("4"));
    ApiSession compiler = agent.api();
    JsonNode kept = compiler.ask(newest, app.tag("1.0.0"));
    assertThat(kept.path("tag").asText()).isEqualTo("1.1.0");
    assertThat(kept.path("warning").asText())
        .contains("using the last known tag", "it has no signature");

    agent.settings(OTHER.settings(app));
    assertThat(agent.api().ask(newest, app.tag("1.0.0")).path("tag").textValue()).isNull();
  }

  @Test
  void aFunctionKeepsItsLastVerifiedAnswerUntilTheKeyIsRemoved() throws IOException {
    Path key = Files.copy(SHOP.publicKey(), agent.home().resolve("current.pub"));
    rule("{keys: '%s'}", key);
    TestImage first = app.push(app.image("1"));
    SHOP.sign(app, first, Format.BUNDLE);
    assertThat(answer(agent.api()).path("digest").asText()).isEqualTo(first.digest());

    app.push(app.image("2"));
    ApiSession compiler = agent.api();
    assertThat(answer(compiler).path("digest").asText()).isEqualTo(first.digest());
    assertThat(answer(compiler).path("warning").asText())
        .contains("last known digest", "it has no signature");

    Lab.write(key, Files.readString(OTHER.publicKey()));
    JsonNode refused = answer(compiler);
    assertThat(refused.has("digest")).isFalse();
    assertThat(refused.path("warning").asText()).contains("does not match key current.pub");
    assertThat(app.agentRequestsDuring(() -> assertThat(answer(compiler)).isEqualTo(refused)))
        .isEmpty();
  }

  @Test
  void theIndexsSignatureLetsItOrOnePlatformBePinned() {
    TestImage old = app.push(app.image("1"));
    String text = "FROM " + app.latest() + "@" + old.digest() + "\n";
    Path file = Lab.write(Lab.directory("files").resolve("Dockerfile"), text);
    TestImage own = app.image("2");
    TestIndex next = app.push(TestIndex.of(own, own.foreign()));

    SHOP.sign(app, next, Format.SIG_TAG);
    agent.run("pin", file.toString()).succeeds();
    assertThat(file).content().contains(next.digest());
    agent.run("pin", "--platform", own.platform(), file.toString()).succeeds();
    assertThat(file).content().contains(own.digest());
  }

  @ParameterizedTest
  @EnumSource(Format.class)
  void copyTakesTheSignatureAlong(Format format) {
    try (TestRepository target = new TestRepository(LabRegistry.shared())) {
      agent.settings(SHOP.settings(app, target));
      TestImage image = app.push(app.image("1"));
      SHOP.sign(app, image, format);
      agent.json("copy", app.latest(), target.latest()).succeeds();
      assertThat(
              agent
                  .json("resolve", target.latest())
                  .succeeds()
                  .image()
                  .path("remote_digest")
                  .asText())
          .isEqualTo(image.digest());
    }
  }

  @Test
  void theIndexsSignatureLetsOnePlatformBeCopied() {
    TestImage own = app.image("1");
    TestIndex index = app.push(TestIndex.of(own, own.foreign()));
    String target = app.name() + "-copy:latest";
    assertFails(
        agent.json("copy", "--platform", own.platform(), app.latest(), target),
        "unverified",
        "it has no signature");

    SHOP.sign(app, index, Format.SIG_TAG);
    agent.json("copy", "--platform", own.platform(), app.latest(), target).succeeds();
    agent.json("copy", "--platform", own.platform(), app.at(index), target + "2").succeeds();
  }

  @Test
  void aMirrorMayLackTheSignatureOrBeTheOnlySource() {
    TestImage image = SHOP.sign(app, app.push(app.image("1")), Format.SIG_TAG);
    try (ScriptedServer mirror = ScriptedServer.onLoopback(LabRegistry.shared()::send);
        ScriptedServer engine = ScriptedEngine.speaking(44, 50)) {
      JsonNode containerd =
          Lab.json(
              "{'OSType':'linux','Architecture':'x86_64','DriverStatus':[['driver-type','io.containerd.snapshotter.v1']]}");
      engine.on("GET /info", request -> WireResponse.json(200, containerd));
      Path certs = agent.home().resolve("certs");
      Lab.write(
          certs.resolve(app.front().host()).resolve("hosts.toml"),
          "[host.\"http://%s\"]\n".formatted(mirror.host()));
      agent.env("DOCKER_HOST", engine.host()).env("DOCKER_DIGEST_CERTS_DIR", certs.toString());
      mirror.on(".*/manifests/sha256-.*", request -> WireResponse.of(404));
      assertResolves(image);
      assertThat(mirror.requests()).anyMatch(request -> request.line().contains(".sig"));

      mirror.clearScript();
      TestImage next =
          SHOP.sign(app, app.push(app.image("2").createdOn("2026-06-01")), Format.BUNDLE);
      app.close();
      assertResolves(next);
      app.push(app.image("3").createdOn("2026-07-01"));
      assertFails(resolve(), "unreachable", "cannot read the signatures");
    }
  }

  private JsonNode answer(ApiSession session) {
    return session.ask("{'op':'resolve','images':['%s']}", app.latest()).at("/images/0");
  }
}
