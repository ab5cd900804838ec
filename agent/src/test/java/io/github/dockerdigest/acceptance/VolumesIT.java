package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.TestImage;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Nothing loses a volume. */
class VolumesIT extends RestartTest {
  private static final String DECLARED = "{'Volumes':{'/declared':{}}}";

  @OnBothStores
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
  }

  @OnBothStores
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

  private int volumeCount() {
    return engine.get("/volumes").path("Volumes").size();
  }
}
