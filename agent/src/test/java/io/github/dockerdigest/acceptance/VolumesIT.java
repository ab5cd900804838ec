package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.ScriptedEngine;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestImage;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Nothing loses a volume. */
class VolumesIT extends RestartTest {
  private static final String DECLARED = "{'Volumes':{'/declared':{}}}";

  @OnBothStores(byDefault = ImageStore.CLASSIC)
  void everyKindOfVolumeKeepsItsDataThroughUpdatesAndARollback() {
    app.push(app.image("1").with(DECLARED));
    engine.docker(
        "create", "--name=lender", "--volume=/borrowed", app.at(app.image("1").with(DECLARED)));
    run(
        "web",
        "--volume=/anonymous",
        "--volume=named:/named",
        "--volume=" + Lab.directory("bind") + ":/bind",
        "--mount=type=volume,target=/mounted",
        "--volumes-from=lender");
    List<String> places =
        List.of("/declared", "/anonymous", "/named", "/bind", "/mounted", "/borrowed");
    places.forEach(place -> write("web", place + "/data", place));
    int volumes = volumeCount();

    for (TestImage next : List.of(app.image("2").with(DECLARED), exiting("3"), app.image("4"))) {
      app.push(next);
      update();
    }

    assertThat(engine.versionServedBy("web")).isEqualTo("4");
    assertThat(places)
        .allSatisfy(place -> assertThat(read("web", place + "/data")).isEqualTo(place));
    assertThat(volumeCount()).isEqualTo(volumes);
    engine.docker("rm", "--force", "--volumes", "web");
    assertThat(volumeCount()).as("without /anonymous and /mounted").isEqualTo(volumes - 2);
  }

  @OnBothStores(byDefault = ImageStore.CONTAINERD)
  void anAutoRemovedContainerKeepsItsVolumeThroughUpdatesAndBadImages() {
    app.push(app.image("0").with(DECLARED));
    run("web", "--rm");
    write("web", "/declared/data", "kept");

    for (int version = 1; version <= 3; version++) {
      app.push(app.image("" + version).with(DECLARED));
      update().exits(2);
    }

    for (TestImage bad :
        List.of(exiting("4"), app.image("5").with("{'Entrypoint':['/missing']}"))) {
      app.push(bad);
      assertThatImage(update().exits(4)).failedWith("unhealthy");
    }

    assertOnlyWebRuns("3");
    assertThat(read("web", "/declared/data")).isEqualTo("kept");
    assertThat(engine.container("web").at("/HostConfig/AutoRemove").asBoolean()).isTrue();
    engine.docker("kill", "web");
    Lab.await("the volume is removed with its container").until(() -> volumeCount() == 0);
  }

  @OnBothStores
  void aReplacementThatNeverStartedKeepsItsAnonymousVolumeThroughAPrune() {
    runFirstVersion("--volume=/data");
    app.push(app.image("2"));
    ScriptedServer proxy = proxyEngine();
    proxy.on("POST /containers/[0-9a-f]{64}/start", request -> ScriptedEngine.error(500, "no"));

    agent.run("sync", app.latest(), "--restart", "--no-rollback").exits(1);
    engine.docker("volume", "prune", "--force");

    assertThat(engine.containerNames()).containsExactly("web");
    assertThat(engine.container("web").at("/State/Status").asText()).isEqualTo("created");
    assertThat(volumeCount()).isEqualTo(1);
  }

  @Test
  void aMountKeepsItsSubpath() {
    use(ImageStore.CONTAINERD);
    app.push(app.image("1"));
    engine.docker(
        "run",
        "--rm",
        "--network=none",
        "--volume=shared:/v",
        app.latest(),
        "mkdir",
        "-p",
        "/v/part/inside");
    run("web", "--mount=type=volume,source=shared,target=/data,volume-subpath=part");
    app.push(app.image("2"));

    update().exits(2);

    assertThat(engine.docker("exec", "web", "ls", "/data")).isEqualTo("inside");
  }

  @Test
  void aBadImageLeavesNoVolumeBehind() {
    runFirstVersion("--volume=/data");
    write("web", "/data/file", "kept");

    for (TestImage bad :
        List.of(exiting("2"), app.image("3").with("{'Entrypoint':['/missing']}"))) {
      app.push(bad.with(DECLARED));
      update().exits(4);
    }

    assertThat(volumeCount()).isEqualTo(1);
    assertThat(read("web", "/data/file")).isEqualTo("kept");
  }

  @OnBothStores
  void aVolumeWithARelativePathKeepsItsData() {
    String relative = "{'Volumes':{'./cache':{}}}";
    app.push(app.image("1").with(relative));
    run("web");
    write("web", "/cache/file", "kept");

    for (String version : List.of("2", "3")) {
      app.push(app.image(version).with(relative));
      update().exits(2);
    }

    assertOnlyWebRuns("3");
    assertThat(read("web", "/cache/file")).isEqualTo("kept");
    // The engine gives each new container one more, which the one with the data hides.
    assertThat(volumeCount()).isEqualTo(2);
  }

  @Test
  void mountsFromAContainerThatHasBeenReplacedSinceAreKept() {
    String source =
        runFirstVersion("--volume=/data", "--volume=" + Lab.directory("bind") + ":/bind");
    run("backup", "--volumes-from=" + source + ":ro");

    for (String version : List.of("2", "3")) {
      app.push(app.image(version));
      update().exits(2);
    }

    for (String file : List.of("/data/file", "/bind/file")) {
      write("web", file, "shared");
      assertThat(read("backup", file)).isEqualTo("shared");
      assertThat(engine.tryDocker("exec", "backup", "sh", "-c", "echo >" + file).output())
          .contains("Read-only");
    }
  }

  private int volumeCount() {
    return engine.get("/volumes").path("Volumes").size();
  }
}
