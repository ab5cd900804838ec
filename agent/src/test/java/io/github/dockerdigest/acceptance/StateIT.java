package io.github.dockerdigest.acceptance;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.OnBothStores;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.ScriptedServer;
import io.github.dockerdigest.lab.TestIndex;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever happens to the state directory, nothing restarts without need. */
class StateIT extends RestartTest {

  @ParameterizedTest
  @ValueSource(strings = {"No space left", "Read-only"})
  void aDiskThatTakesNoWritesFailsAnUpdateBeforeAnythingStops(String fault) throws IOException {
    Path disk = smallDisk();
    String first = runFirstVersion();
    update().exits(0);
    if (fault.equals("Read-only")) {
      Child.run("mount", "--options=remount,ro", disk.toString()).succeeds();
    } else {
      fill(disk);
    }
    app.push(app.image("2"));

    assertThatImage(agent.json("check").succeeds()).is("outdated");
    assertThat(update().stderr()).contains(disk.toString(), fault, "--state-dir");
    assertThat(engine.containerId("web")).isEqualTo(first);

    Child.run("mount", "--options=remount,rw,size=8m", disk.toString()).succeeds();
    update().exits(2);
    assertOnlyWebRuns("2");
  }

  @Test
  void aDiskThatFillsDuringABadUpdateStillEndsInARollback() throws IOException {
    Path disk = smallDisk();
    runFirstVersion();
    app.push(exiting("2"));
    ScriptedServer proxy = proxyEngine();
    proxy.on(
        "POST /containers/.*/stop.*",
        request -> {
          fill(disk);
          return proxy.forward(request);
        });

    assertThatImage(update("--settle=1s")).failedWith("unhealthy", "rolled back");

    assertOnlyWebRuns("1");
    assertThatImage(assertQuiet()).is("held", "quarantined");
  }

  @OnBothStores
  void cachesThatAreCutShortAreDiscarded() throws IOException {
    updateOnce();
    for (Map.Entry<Path, String> file : agent.storedState().entrySet()) {
      if (!file.getValue().isEmpty() && !file.getKey().getParent().endsWith("images")) {
        Files.writeString(
            file.getKey(), file.getValue().substring(0, file.getValue().length() / 2));
      }
    }

    assertQuiet();

    assertThat(agent.storedState().keySet()).anyMatch(file -> file.toString().endsWith(".damaged"));
    Ran history = agent.start("history").finish().succeeds();
    assertThat(history.stderr()).contains("history.json is damaged");
  }

  @Test
  void aDamagedRecordBlocksItsImageAndDoesNotLiftTheQuarantine() throws IOException {
    runFirstVersion();
    app.push(exiting("2"));
    update("--settle=1s");
    String running = engine.containerId("web");
    Path record = filesEndingIn("images", ".json").get(0);
    String intact = Files.readString(record);
    Files.writeString(record, intact.replace("sha256:", "sha255:"));

    assertThatImage(update().exits(4))
        .failedWith("config", record.toString(), "damaged", "remove it");
    assertThat(engine.containerId("web")).isEqualTo(running);

    Files.writeString(record, intact);

    assertThatImage(assertQuiet()).is("held", "quarantined");
  }

  @Test
  void aNewerFormatIsNamedAndLeftAlone() throws IOException {
    String second = updateOnce();
    Path record = filesEndingIn("images", ".json").get(0);
    Files.writeString(record, "{\"version\":3}");
    app.push(app.image("3"));

    assertThat(update().exits(4).output()).contains("format 3, from a newer docker-digest");

    assertThat(engine.containerId("web")).isEqualTo(second);
    assertThat(record).hasContent("{\"version\":3}");
  }

  @OnBothStores
  void losingItRestartsNothingThatIsCurrent() {
    updateOnce();
    app.push(TestIndex.of(app.image("2")).attested("later"));
    Child.run("rm", "--recursive", agent.stateDirectory().toString()).succeeds();

    assertThatImage(assertQuiet()).is("current", "same_content");
  }

  @Test
  void itIsPrivateAndIsNotTrustedOnceOthersCanWriteIt() throws IOException {
    updateOnce();
    try (Stream<Path> all = Files.walk(agent.stateDirectory())) {
      assertThat(all)
          .allSatisfy(
              path ->
                  assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                      .endsWith("------"));
    }
    Child.run("chmod", "o+w", agent.stateDirectory().toString()).succeeds();
    app.push(app.image("3"));

    assertThat(update().exits(4).output()).contains("can be written by other users", "chmod go-w");
    assertOnlyWebRuns("2");
  }

  private String updateOnce() {
    runFirstVersion();
    app.push(TestIndex.of(app.image("2")));
    update().exits(2);
    return engine.containerId("web");
  }

  private Path smallDisk() throws IOException {
    Path disk = Files.createDirectory(agent.stateDirectory());
    Child.run("mount", "--types=tmpfs", "--options=size=1m,mode=700", "lab", disk.toString())
        .succeeds();
    return disk;
  }

  private static void fill(Path disk) {
    Child.run(
            "dd",
            "if=/dev/zero",
            "of=" + disk.resolve("ballast"),
            "bs=4k",
            "oflag=append",
            "conv=notrunc")
        .exits(1);
  }

  private List<Path> filesEndingIn(String directory, String suffix) throws IOException {
    try (Stream<Path> files = Files.list(agent.stateDirectory().resolve(directory))) {
      return files.filter(file -> file.toString().endsWith(suffix)).toList();
    }
  }
}
