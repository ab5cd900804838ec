package io.github.dockerdigest.state;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.lab.Blob;
import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.TestImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * Finishes updates that release 0.1.0 began. Each test puts the engine in the state that the kill
 * left, and replaces the names and digests in that release's stored files with the test's own.
 */
class MigrationIT extends LabTest {
  @Test
  void anUpdateThatHadStoppedTheContainerIsFinished() throws IOException {
    Path disk = Files.createDirectory(agent.stateDirectory());
    Child.run("mount", "--types=tmpfs", "--options=size=1m,mode=700", "lab", disk.toString())
        .succeeds();
    String old = interrupt("container-advancing", app.image("2"));
    engine.docker("create", "--network=none", "--name=web.docker-digest-next-" + old, app.latest());
    Map<String, String> stored = Fixtures.read(disk);

    Child.run("mount", "--options=remount,ro", disk.toString()).succeeds();
    assertThatImage(agent.json("check", app.latest())).failedWith("engine", "interrupted");
    Child.run("mount", "--options=remount,rw", disk.toString()).succeeds();
    Child.run("dd", "if=/dev/zero", "of=" + disk.resolve("filler"), "bs=4k").exits(1);
    assertThatImage(agent.json("check", app.latest())).failedWith("engine", "interrupted");
    assertThat(Fixtures.read(disk)).isEqualTo(stored);
    Files.delete(disk.resolve("filler"));

    assertThatImage(sync().succeeds()).is("current");
    assertFinishedOn("2");
  }

  @Test
  void aRollbackThatHadRestoredTheTagIsFinished() {
    String old = interrupt("container-reverting", app.image("2").exiting());
    engine.docker("rename", "web", "web.docker-digest-old-" + old);
    engine.run("web", app.latest(), "--network=none");
    engine.docker("tag", app.image("1").config().digest(), app.latest());

    assertThatImage(sync().exits(1)).failedWith("unhealthy", "rolled back");

    assertFinishedOn("1");
    assertThat(engine.containerId("web")).startsWith(old);
    assertThatImage(sync().succeeds()).is("held", "quarantined");
  }

  private Ran sync() {
    return agent.json("sync", "--restart", "--settle=0s", app.latest());
  }

  private void assertFinishedOn(String version) {
    assertThat(engine.containerNames()).containsExactly("web");
    assertThat(engine.versionServedBy("web")).isEqualTo(version);
    assertThat(Fixtures.read(agent.stateDirectory()))
        .allSatisfy(
            (name, text) -> {
              assertThat(name).doesNotStartWith("journal/").endsWith(".json");
              assertThat(text).startsWith("{\"version\":2,");
            });
  }

  /** Leaves {@code web} stopped and the tag on {@code next}. Returns the container's short id. */
  private String interrupt(String fixture, TestImage next) {
    TestImage first = app.push(app.image("1"));
    String old = engine.run("web", app.latest(), "--network=none");
    app.push(next);
    engine.docker("pull", app.latest());
    engine.docker("stop", "web");

    Map<String, String> files = Fixtures.load("state-v1-updates/" + fixture);
    JsonNode update =
        Lab.parse(
            files.get(
                files.keySet().stream()
                    .filter(name -> name.startsWith("journal/"))
                    .findFirst()
                    .orElseThrow()));
    String image = update.at("/event/image").asText();
    JsonNode record = Lab.parse(files.get(RecordStore.nameOf("images", Reference.parse(image))));
    engine.docker("tag", first.config().digest(), record.at("/deployed/kept/0/name").asText());
    Map<String, String> replacements =
        Map.of(
            image,
            app.latest(),
            update.at("/moves/0/notes/old").asText(),
            old,
            update.at("/event/from").asText(),
            first.digest(),
            update.at("/event/to").asText(),
            next.digest(),
            update.at("/tags/0/back").asText(),
            first.config().digest(),
            update.at("/tags/0/to").asText(),
            next.config().digest(),
            record.at("/observed/waiting/tag/behind/fingerprint").asText(),
            fingerprint(first),
            update.at("/deploys/0/content/fingerprint").asText(),
            fingerprint(next));
    files.forEach(
        (name, text) -> {
          String adapted = text;
          for (Map.Entry<String, String> each : replacements.entrySet()) {
            adapted = adapted.replace(each.getKey(), each.getValue());
          }
          String file = name.replace(StateFiles.nameFor(image), StateFiles.nameFor(app.latest()));
          Lab.write(agent.stateDirectory().resolve(file), Fixtures.withChecksum(adapted));
        });
    return old.substring(0, 12);
  }

  private static String fingerprint(TestImage image) {
    Blob config = image.config();
    return Content.ofConfig(
            Digest.parse(config.digest()), Lab.parse(new String(config.bytes(), UTF_8)))
        .fingerprint()
        .toString();
  }
}
