package io.github.dockerdigest.verify;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static io.github.dockerdigest.verify.SignatureFixture.OTHER;
import static io.github.dockerdigest.verify.SignatureFixture.SHOP;
import static io.github.dockerdigest.verify.SignatureFixture.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.lab.ApiSession;
import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.Cosign.Format;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestRepository;
import io.github.dockerdigest.lab.WireRequest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Every path refuses every kind of forgery, in both of the real cosign's formats, and says why. */
class ForgeriesIT extends LabTest {
  private static final String UNSIGNED = "it has no signature";
  private static final String MISMATCH = "does not match key shop.pub";

  private record Forgery(String name, String why, Consumer<TestImage> attach) {}

  private final TestRepository target = repository();

  @Test
  void nothingGoesOutUntilTheKeyHasSignedIt() {
    TestImage first = app.push("1.0", app.push(app.image("1")));
    String web = engine.run("web", app.latest(), "--network=none");
    String tracking = engine.run("tracking", app.tag("1.0"), "--network=none");
    engine.joinSwarm();
    String service = app.tag("service") + "@" + first.digest();
    engine.docker("service", "create", "--detach", "--name=api", "--replicas=0", service);
    agent.env("DOCKER_DIGEST_SETTLE", "0s").settings(SHOP.settings(app));

    List<String> served = new ArrayList<>();
    TestImage last = first;
    for (Format format : Format.values()) {
      for (Forgery forgery : forgeries(SHOP.sign(app, first, format), format)) {
        String name = format + "-" + forgery.name();
        last = app.push(app.image(name).createdOn("2026-06-%d".formatted(10 + served.size())));
        for (String tag : List.of("1.1", "service", "missing", name)) {
          app.push(tag, last);
        }
        forgery.attach().accept(last);
        engine.docker("tag", app.latest(), app.tag(name));
        served.add(app.tag(name));

        assertReconcilerRefuses(last, forgery.why());
        assertCommandsRefuse(first, forgery.why());
      }
    }
    assertResidentAgentHolds(served);

    assertThat(engine.get("/images/json")).hasSize(1);
    assertThat(List.of("web", "tracking")).map(engine::containerId).containsExactly(web, tracking);
    assertThat(imageOfService()).isEqualTo(service);
    assertThat(target.front().requests()).noneMatch(WireRequest::mutates);

    SHOP.sign(app, last, Format.BUNDLE);
    agent.run("sync", "--restart", "--track=minor").succeeds();
    assertThat(List.of("web", "tracking")).map(engine::versionServedBy).doesNotContain("1");
    assertThat(imageOfService()).endsWith(last.digest());

    TestImage pinned = SHOP.sign(app, app.push("other", app.image("pinned")), Format.SIG_TAG);
    agent
        .api()
        .converge(
            "{'image':'%s','services':['api'],'ensure':'%s'}", app.tag("service"), pinned.digest())
        .is("change");
    assertThat(imageOfService()).endsWith(pinned.digest());
  }

  private List<Forgery> forgeries(TestImage signed, Format format) {
    Attached genuine = Attached.read(app, signed, format);
    return List.of(
        new Forgery("unsigned", UNSIGNED, image -> {}),
        new Forgery("wrong-key", MISMATCH, image -> OTHER.sign(app, image, format)),
        new Forgery(
            "other-image",
            "a signature of another image",
            image -> Attached.attach(app, image, format, List.of(genuine))),
        new Forgery(
            "changed-payload",
            MISMATCH,
            image ->
                Attached.attach(
                    app,
                    image,
                    format,
                    List.of(genuine.withPayload(text -> text.replace(hex(signed), hex(image)))))),
        new Forgery(
            "attestation",
            format == Format.BUNDLE ? "an attestation" : UNSIGNED,
            image -> SHOP.attest(app, image, format)));
  }

  private void assertReconcilerRefuses(TestImage forged, String why) {
    for (String option : List.of("--container=web", "--service=api")) {
      assertThatImage(agent.json("sync", option).succeeds()).is("held", "unsigned").explains(why);
    }
    assertThat(agent.run("sync", "--container=tracking", "--track=minor").succeeds().output())
        .contains("1.1", why);

    ApiSession puppet = agent.api();
    String resource = "{'image':'%s','containers':['web'],'ensure':'%s'}";
    for (String ensure : List.of(forged.digest(), "latest")) {
      assertThat(puppet.converge(resource, app.latest(), ensure).is("in_sync").warnings())
          .singleElement()
          .asString()
          .contains("not updated", why);
    }
    puppet.converge("{'image':'%s'}", app.tag("missing")).is("fail").says("cannot verify", why);
  }

  private void assertCommandsRefuse(TestImage pinned, String why) {
    assertFails(agent.json("resolve", app.latest()), "unverified", why);
    assertFails(agent.json("copy", app.latest(), target.latest()), "unverified", why);

    JsonNode answer =
        agent.api().ask("{'op':'resolve','images':['%s']}", app.latest()).at("/images/0");
    assertThat(answer.has("digest")).isFalse();
    assertThat(answer.path("warning").asText()).contains(why);

    Ran tracked = agent.run("resolve", "--track=minor", app.tag("1.0")).succeeds();
    assertThat(tracked.stdout()).contains(pinned.digest());
    assertThat(tracked.stderr()).contains(why);
    JsonNode newest =
        agent.api().ask("{'op':'newest','image':'%s','track':'minor'}", app.tag("1.0"));
    assertThat(newest.path("tag").asText()).isEqualTo("1.0");

    String text = "FROM " + app.latest() + "@" + pinned.digest() + "\n";
    Path file = Lab.write(agent.home().resolve("Dockerfile"), text);
    assertThat(agent.run("pin", file.toString()).exits(1).output()).contains(why);
    assertThat(file).hasContent(text);
  }

  private void assertResidentAgentHolds(List<String> images) {
    agent.settings(
        SHOP.settings(app) + "images: {'%s': {}}".formatted(String.join("': {}, '", images)));
    try (Child resident = agent.start("serve", "--action=restart")) {
      Lab.await("each forgery is held")
          .until(() -> heldAsUnsigned(agent.json("status")).containsAll(images));
      assertThat(resident.process().isAlive()).isTrue();
    }
    agent.settings(SHOP.settings(app));
  }

  private static List<String> heldAsUnsigned(Ran status) {
    return Json.elements(status.json().path("images")).stream()
        .filter(image -> image.path("reason").asText().equals("unsigned"))
        .map(image -> image.path("image").asText())
        .toList();
  }

  private String imageOfService() {
    return engine.get("/services/api").at("/Spec/TaskTemplate/ContainerSpec/Image").asText();
  }

  private static String hex(TestImage image) {
    return Digest.parse(image.digest()).hex();
  }
}
