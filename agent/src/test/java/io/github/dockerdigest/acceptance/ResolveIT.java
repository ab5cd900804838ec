package io.github.dockerdigest.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.MediaTypes;
import io.github.dockerdigest.lab.Artifact;
import io.github.dockerdigest.lab.Blob;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ResolveIT extends LabTest {
  @BeforeEach
  void haveNoEngine() {
    agent.env("DOCKER_HOST", "unix://" + agent.home().resolve("no-engine"));
  }

  @Test
  void printsEachNameWithItsTagAndTopLevelDigest() {
    TestIndex index = app.push(TestIndex.of(app.image("1"), app.image("1").foreign()));
    TestImage lone = app.push("v2", app.image("2").withDockerMediaTypes());

    Ran ran = agent.run("resolve", app.tag("v2"), app.name()).succeeds();

    assertThat(ran.stdout().lines())
        .containsExactly(app.tag("v2") + "@" + lone.digest(), app.latest() + "@" + index.digest());
    assertThat(ran.stderr()).isEmpty();
  }

  @Test
  void resolvesAnImageForAnotherPlatform() {
    TestIndex index = app.push(TestIndex.of(app.image("1").foreign()));

    assertThat(agent.run("resolve", app.latest()).succeeds().stdout()).contains(index.digest());
  }

  @Test
  void refusesAnIndexThatIsBrokenOnAnyPlatform() {
    TestImage foreign = app.image("2").foreign();
    app.push(TestIndex.of(app.image("1"), foreign));
    app.deleteManifest(foreign);

    assertThat(agent.run("resolve", app.latest()).exits(1).stdout()).isEmpty();
  }

  @Test
  void refusesAnIndexOfNothing() {
    JsonNode empty =
        Lab.json("{'schemaVersion':2,'mediaType':'%s','manifests':[]}", MediaTypes.OCI_INDEX);
    Artifact index = () -> new Blob(MediaTypes.OCI_INDEX, Json.bytes(empty));
    app.push(index);

    assertThat(agent.run("resolve", app.latest()).exits(1).stderr()).contains("lists no image");
  }

  @Test
  void reportsAFailureOnStderrAndGoesOn() {
    TestImage image = app.push(app.image("1"));

    Ran ran = agent.run("resolve", app.tag("typo"), app.latest()).exits(1);

    assertThat(ran.stdout().lines()).containsExactly(app.latest() + "@" + image.digest());
    assertThat(ran.stderr()).contains("typo");
  }
}
