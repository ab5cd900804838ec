package io.github.dockerdigest.pin;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.auth.TestAuthority;
import io.github.dockerdigest.lab.Artifact;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import io.github.dockerdigest.registry.ScriptedRegistry;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How {@code pin} and {@code resolve} use a tag's earlier digests. */
class PinHistoryIT extends PinFixture {
  private final TestImage older = app.image("1").createdOn("2025-01-01");
  private final TestImage newer = app.image("2").createdOn("2026-01-01");

  @Test
  void aHoldMovesNoPinToAnImageThatWasWithdrawn() throws IOException {
    TestImage oldest = app.push(app.image("0").createdOn("2024-01-01"));
    write("Dockerfile", "FROM " + pin(app.push(older)));
    for (TestImage image : List.of(newer, older, newer)) {
      app.push(image);
      run("--check");
    }
    app.push(older);

    assertThatImage(run("--json").succeeds()).is("current");
    assertPins(older);

    write("Dockerfile", "FROM " + pin(oldest));
    assertThatImage(run("--json").succeeds()).is("held", "flapping");
    assertPins(oldest);
  }

  @Test
  void aPinThatIsBackOnARevertedImageMovesOnlyOnceThatIsConfirmed() throws IOException {
    write("Dockerfile", "FROM " + pin(app.push(newer)));
    app.push(older);
    run().succeeds();
    assertPins(older);

    write("Dockerfile", "FROM " + pin(app.push(newer)));
    app.answerStale(older, 4);
    assertThatImage(run("--json").succeeds()).is("held", "flapping");
    assertPins(newer);

    app.front().clearScript();
    app.push(older);
    run("--check");
    run().succeeds();
    assertPins(older);
  }

  @Test
  void withOnlyAMirrorARevertWaitsOnceAndAFilesDigestIsNotTakenForTheTag() throws IOException {
    Instant start = Instant.parse("2027-01-08T12:00:00Z");
    String name = app.path() + ":latest";
    String mirror = "--registry-mirror=http://" + app.front().host();
    write("Dockerfile", "FROM " + name + "@" + app.push("other", newer).digest());
    app.push(older);
    try (ScriptedRegistry hub = new ScriptedRegistry()) {
      TestAuthority untrusted = new TestAuthority();
      hub.withTls(untrusted, untrusted.issue("registry-1.docker.io").build());
      agent.at(start).env("HTTPS_PROXY", hub.proxy());
      assertThatImage(run(mirror, "--json")).is("held", "flapping");
      assertThat(agent.run("resolve", name, mirror).succeeds().stdout()).contains(older.digest());

      agent.at(start.plus(Duration.ofHours(1)));
      run(mirror, "--check");
      run(mirror).succeeds();
    }
    assertThat(read("Dockerfile")).endsWith(older.digest());
  }

  @Test
  void resolveForOnePlatformReadsNoOtherAndConfirmsAMoveBack() {
    TestIndex first = app.push(TestIndex.of(older.on("linux/amd64"), older.on("linux/arm64")));
    agent.run("resolve", app.latest()).succeeds();
    TestImage wanted = newer.on("linux/arm64");
    app.deleteManifest(app.push(TestIndex.of(newer.on("linux/amd64"), wanted)).images().get(0));
    assertThat(resolveForArm().stdout()).contains(wanted.digest());

    app.answerStale(first, 4);
    assertThat(resolveForArm().stdout()).contains(wanted.digest());
  }

  private Ran resolveForArm() {
    return agent.run("resolve", "--platform=linux/arm64", app.latest()).succeeds();
  }

  private void assertPins(Artifact image) throws IOException {
    assertThat(read("Dockerfile")).isEqualTo("FROM " + pin(image));
  }
}
