package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Artifact;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import io.github.dockerdigest.lab.TestRepository;
import io.github.dockerdigest.lab.WireRequest;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A tag's digest often moves while what this host would run stays the same. */
class SameContentIT extends LabTest {
  private final TestImage image = app.image("1");

  @OnBothStores
  void aNewAttestationIsNoChange() {
    assertNoChange(
        TestIndex.of(image).attested("a"), TestIndex.of(image).attested("b"), "attestation only");
  }

  @OnBothStores
  void anotherPlatformsRebuildIsNoChange() {
    assertNoChange(
        TestIndex.of(image, image.foreign()),
        TestIndex.of(image, app.image("2").foreign()),
        TestImage.OTHER_ARCHITECTURE + " rebuilt");
  }

  @OnBothStores
  void recompressedLayersAreNoChange() {
    assertNoChange(image, image.recompressed(), "layers recompressed");
  }

  @OnBothStores
  void wrappingAManifestInAnIndexIsNoChange() {
    assertNoChange(image, TestIndex.of(image).attested("a"), "attestation only");
  }

  @OnBothStores
  void otherMediaTypesAreNoChange() {
    assertNoChange(image, image.withDockerMediaTypes(), "metadata only");
  }

  @OnBothStores
  void contentIsComparedAlsoWhereTheRegistryHasDroppedTheOldIndex() {
    TestIndex old = app.push(TestIndex.of(image).attested("a"));
    engine.docker("pull", app.latest());
    app.push(TestIndex.of(image.recompressed()).attested("b"));
    app.deleteManifest(old);
    app.deleteManifest(image);

    assertThatImage(agent.json("check", app.latest()).succeeds()).is("current", "same_content");
    assertThat(app.requestsDuring(() -> agent.run("check", app.latest()).succeeds()))
        .containsExactly("HEAD manifests/latest");

    app.push(TestIndex.of(image.with("{'User':'1000'}")));
    assertThatImage(agent.json("check", app.latest()).succeeds()).is("outdated", "new_content");
  }

  @OnBothStores
  void aMovePulledByHandLeavesTheContainerFresh() {
    app.push(TestIndex.of(image).attested("a"));
    engine.run("web", app.latest());

    for (Artifact moved : List.of(TestIndex.of(image).attested("b"), image.recompressed())) {
      app.push(moved);
      engine.docker("pull", app.latest());

      assertThatImage(agent.json("check", app.latest()).succeeds())
          .is("current", "same_digest")
          .hasContainers(Map.of("web", false));
    }
  }

  @Test
  void repoDigestsCountInAnyOrderButOnlyForTheirOwnRepository() {
    TestRepository other = repository();
    List<TestIndex> builds = Stream.of("a", "b").map(TestIndex.of(image)::attested).toList();
    for (TestIndex build : builds) {
      app.push(build);
      engine.docker("pull", app.latest());
    }
    TestIndex elsewhere = other.push(TestIndex.of(image).attested("c"));
    engine.docker("pull", other.latest());

    for (TestIndex build : builds) {
      app.push(build);
      assertThatImage(agent.json("check", app.latest()))
          .is("current", "same_digest")
          .has("local_digest", build.digest());
    }
    app.push(elsewhere);
    assertThatImage(agent.json("check", app.latest())).is("current", "same_content");
  }

  private void assertNoChange(Artifact before, Artifact after, String why) {
    app.push(before);
    engine.docker("create", "--name=web", app.latest());
    app.push(after);
    ScriptedServer proxy = proxyEngine();

    assertThatImage(agent.json("sync", "--detailed-exitcodes", app.latest()).exits(0))
        .is("current", "same_content")
        .has("local_digest", before.digest())
        .has("remote_digest", after.digest())
        .hasContainers(Map.of("web", false));

    assertThat(proxy.requests()).noneMatch(WireRequest::mutates);
    assertThat(
            app.requestsDuring(
                () -> assertThat(agent.run("check").succeeds().stdout()).contains(why)))
        .containsExactly("HEAD manifests/latest");
  }
}
