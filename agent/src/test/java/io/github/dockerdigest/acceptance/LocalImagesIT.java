package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.TestImage;
import java.nio.file.Path;
import java.util.Map;

/** Images that did not come from a pull of their tag. */
class LocalImagesIT extends LabTest {
  @OnBothStores
  void aBuiltImageThatTheRegistryDoesNotKnowIsLocal() {
    build(app.tag("built"));
    app.push(app.image("1"));
    engine.docker("create", "--name=pulled", app.latest());
    app.push(app.image("2"));

    Ran ran = agent.json("sync", app.tag("built"), app.latest()).succeeds();

    assertThatImage(ran.images().get(0)).is("local").has("error", null);
    assertThat(engine.versionOf(app.latest())).isEqualTo("2");
  }

  @OnBothStores
  void aBuiltImageIsReplacedOnlyWhereItIsNamed() {
    build(app.latest());
    app.push(app.image("a stranger's"));

    assertThatImage(agent.json("sync").succeeds()).is("outdated").explains("name it");
    String derived = "{'image':'%s','discovered':true}";
    assertThat(agent.api().converge(derived, app.latest()).is("in_sync").warnings().toString())
        .contains("name it");
    agent.run("sync", "--detailed-exitcodes").exits(0);
    assertThat(engine.versionOf(app.latest())).isEqualTo("built");

    // A later resource may build one that is missing.
    app.push("unbuilt", app.image("a stranger's"));
    agent.api().converge(derived, app.tag("unbuilt")).is("in_sync");
    agent.api().converge(derived, app.tag("unknown")).is("in_sync");

    // One that is known to come from the registry is pulled again.
    engine.docker("pull", app.tag("unbuilt"));
    agent.api().converge(derived, app.tag("unbuilt")).is("in_sync");
    engine.docker("rmi", app.tag("unbuilt"));
    agent.api().converge(derived, app.tag("unbuilt")).is("change");

    agent.run("sync", "--detailed-exitcodes", app.latest()).exits(2);
    assertThat(engine.versionOf(app.latest())).isEqualTo("a stranger's");
  }

  @OnBothStores
  void aSweepPullsWhatContainersUseAndNothingElse() {
    app.push("unused", app.push(app.image("1")));
    engine.docker("create", "--name=web", app.latest());
    engine.docker("pull", app.tag("unused"));
    app.push("unused", app.push(app.image("2")));

    assertThatImage(agent.json("sync").succeeds()).has("image", app.latest());

    assertThat(engine.versionOf(app.latest())).isEqualTo("2");
    assertThat(engine.versionOf(app.tag("unused"))).isEqualTo("1");
  }

  @OnBothStores
  void aLoadedImageIsComparedByContent() {
    app.push(app.image("1"));
    String archive = agent.home().resolve("image.tar").toString();
    engine.docker("pull", app.latest());
    engine.docker("save", "--output", archive, app.latest());
    engine.reset();
    engine.docker("load", "--input", archive);

    assertThatImage(agent.json("check", app.latest()).succeeds()).is("current");

    app.push(app.image("2"));
    assertThatImage(agent.json("check", app.latest()).succeeds()).is("outdated");
  }

  @OnBothStores
  void aPulledImageWhoseTagWasDeletedIsAnErrorAndNotLocal() {
    TestImage image = app.push(app.image("1"));
    engine.docker("pull", app.latest());
    // On the containerd store, only the agent's own record tells a pulled image from a built one.
    agent.run("check", app.latest()).succeeds();
    app.deleteManifest(image);

    assertThatImage(agent.json("check", app.latest()).exits(1))
        .is("unknown")
        .failedWith("not_found");
  }

  @OnBothStores
  void aContainerMadeFromAnIdHasNothingToFollow() {
    app.push(app.image("1"));
    engine.docker("pull", app.latest());
    String id = engine.image(app.latest()).path("Id").asText();
    engine.docker("create", "--name=long", id);
    engine.docker("create", "--name=short", id.substring(7, 19));

    assertThat(agent.json("check").succeeds().images())
        .isNotEmpty()
        .allSatisfy(image -> assertThatImage(image).is("local"));
  }

  @OnBothStores
  void aPinIsPulledOnceAndSaysWhenItsTagHasMoved() {
    TestImage pinned = app.push(app.image("1"));
    String pin = app.latest() + "@" + pinned.digest();
    agent.run("sync", "--detailed-exitcodes", pin).exits(2);
    assertThat(engine.versionOf(app.at(pinned))).isEqualTo("1");

    TestImage moved = app.push(app.image("2"));

    assertThatImage(agent.json("sync", "--detailed-exitcodes", pin).exits(0))
        .is("current", "pinned")
        .has("local_digest", pinned.digest())
        .explains("moved");
    assertThat(engine.hasImage(app.at(moved))).isFalse();
  }

  @OnBothStores
  void aPullByHandMakesTheContainerStale() {
    app.push(app.image("1"));
    engine.docker("create", "--name=old", app.latest());
    app.push(app.image("2"));
    engine.docker("pull", app.latest());
    engine.docker("create", "--name=new", app.latest());

    assertThatImage(agent.json("check").succeeds())
        .is("current", "same_digest")
        .hasContainers(Map.of("old", true, "new", false));
  }

  /** Builds an image, and makes a container of it. */
  private void build(String name) {
    Path dockerfile =
        Lab.write(
            agent.home().resolve("build/Dockerfile"),
            "FROM scratch\nCOPY Dockerfile /\nLABEL " + TestImage.VERSION_LABEL + "=built\n");
    engine.docker("build", "--tag", name, dockerfile.getParent().toString());
    engine.docker("create", name, "none");
  }
}
