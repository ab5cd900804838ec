package io.github.dockerdigest.pin;

import static io.github.dockerdigest.lab.ImageAssert.assertThatImage;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.auth.TestAuthority;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import io.github.dockerdigest.lab.WireResponse;
import io.github.dockerdigest.registry.ScriptedRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PinIT extends PinFixture {
  @Test
  void pinsTheIndexAndThenCostsOneHead() throws IOException {
    TestIndex index =
        app.push(TestIndex.of(app.image("1"), app.image("1").foreign()).attested("a"));
    write("Dockerfile", "FROM " + app.latest() + "\n");
    write("data/web.yaml", "web::image: " + app.latest() + "\n");
    assertThat(app.agentRequestsDuring(() -> run().succeeds())).isEmpty();

    run("--add", "--detailed-exitcodes").exits(2);

    assertThat(app.agentRequestsDuring(() -> run("--add", "--detailed-exitcodes").exits(0)))
        .containsExactly("HEAD manifests/latest");
    assertThat(read("Dockerfile")).isEqualTo("FROM " + pin(index) + "\n");
    assertThat(read("data/web.yaml")).isEqualTo("web::image: " + pin(index) + "\n");

    // The host's platform setting does not apply to the nodes that read these files.
    agent.settings("platform: " + index.images().get(1).platform() + "\n");
    run("--detailed-exitcodes").exits(0);

    run("--platform", index.images().get(1).platform()).succeeds();
    assertThat(read("Dockerfile")).isEqualTo("FROM " + pin(index.images().get(1)) + "\n");
  }

  @Test
  void checkShowsADiffAndWritesNothing() throws IOException {
    TestImage old = app.push(app.image("1"));
    TestImage now = app.push(app.image("2"));
    String text = "password: secret\nimage: " + pin(old) + "\n";
    Path file = write("a.yaml", text);

    assertThat(run("--check").exits(2).stdout())
        .contains(
            "@@ -2 +2 @@\n-image: " + pin(old) + "\n+image: " + pin(now) + "\n",
            "new content: 1 → 2")
        .doesNotContain("secret");
    assertThat(run("--check", "--json").exits(2).image())
        .isEqualTo(
            Lab.json(
                "{'file':'%s','line':2,'image':'%s','status':'outdated','old_digest':'%s','new_digest':'%s','detail':'new"
                    + " content: 1 → 2','error':null}",
                file, app.latest(), old.digest(), now.digest()));
    assertThat(read("a.yaml")).isEqualTo(text);
  }

  @ParameterizedTest
  @ValueSource(strings = {"manifest", "blob", "hash"})
  void aDigestThatCannotBePulledIsNotWrittenButOthersAre(String damage) throws IOException {
    TestImage old = app.push(app.image("1"));
    TestImage foreign = app.image("2").foreign();
    app.push(TestIndex.of(app.image("2"), foreign));
    TestImage good = app.push("good", app.image("3"));
    switch (damage) {
      case "manifest" -> app.deleteManifest(foreign);
      case "blob" -> app.deleteBlob(foreign.config());
      default -> app.corrupt(foreign.manifest());
    }
    write("Dockerfile", "FROM " + pin(old) + "\nFROM $BASE\nFROM " + app.tag("good") + "\n");

    Ran ran = run("--add", "--detailed-exitcodes").exits(6);

    assertThat(ran.stderr())
        .contains("error: " + folder + "/Dockerfile:1: ", "Dockerfile:2: skipped $BASE");
    assertThat(read("Dockerfile"))
        .isEqualTo(
            "FROM "
                + pin(old)
                + "\nFROM $BASE\nFROM "
                + app.tag("good")
                + "@"
                + good.digest()
                + "\n");
  }

  @Test
  void contentOnlyKeepsAPinUntilAPlatformChangesOrItIsGone() throws IOException {
    TestIndex build = TestIndex.of(app.image("1"), app.image("1").foreign());
    TestIndex first = app.push(build.attested("a"));
    write("Dockerfile", "FROM " + pin(first));

    TestIndex second = app.push(build.attested("b"));
    assertThat(run("--content-only", "--check", "--json").exits(0).image().path("detail").asText())
        .isEqualTo("attestation only");
    assertThat(app.agentRequestsDuring(() -> run("--content-only").succeeds()))
        .containsOnlyOnce("HEAD manifests/latest");
    run("--check").exits(2);

    app.deleteManifest(first);
    assertThat(run("--content-only").succeeds().stdout()).contains("can no longer be pulled");
    assertThat(read("Dockerfile")).isEqualTo("FROM " + pin(second));

    TestIndex third = app.push(TestIndex.of(app.image("1"), app.image("2").foreign()));
    assertThat(run("--content-only").succeeds().stdout())
        .contains("new content: 1 → 2 (" + TestImage.OTHER_ARCHITECTURE + ")");
    assertThat(read("Dockerfile")).isEqualTo("FROM " + pin(third));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2025-01-01", "2026-01-01"})
  void withNoStateAStaleReplicaLeavesAPinAndARevertMovesIt(String created) throws IOException {
    TestImage old = app.push(app.image("1").createdOn(created));
    TestImage now = app.push(app.image("2").createdOn("2026-01-01"));
    write("Dockerfile", "FROM " + pin(now));
    app.answerStale(old, 4);

    assertThatImage(run("--json", "--detailed-exitcodes").exits(0)).is("held", "flapping");
    assertThat(read("Dockerfile")).isEqualTo("FROM " + pin(now));

    app.push(old);
    run().succeeds();
    assertThat(read("Dockerfile")).isEqualTo("FROM " + pin(old));
  }

  @Test
  void anOlderDigestFromAMirrorNeedsConfirmationByDockerHub() throws IOException {
    TestImage now = app.push(app.image("2"));
    app.push(app.image("1").createdOn("2025-01-01"));
    String text = "FROM " + app.path() + ":latest@" + now.digest();
    write("Dockerfile", text);
    String mirror = "--registry-mirror=http://" + app.front().host();
    TestAuthority authority = new TestAuthority();
    try (ScriptedRegistry hub = new ScriptedRegistry()) {
      hub.withTls(authority, authority.issue("registry-1.docker.io").build());
      agent
          .env("HTTPS_PROXY", hub.proxy())
          .env("SSL_CERT_FILE", Lab.write(agent.home().resolve("ca"), authority.pem()).toString());

      hub.on(".*", request -> ScriptedRegistry.status(404));
      assertThatImage(run(mirror, "--json").exits(0)).is("held", "flapping");

      hub.on(
          ".*",
          request -> ScriptedRegistry.status(200).addHeader("Docker-Content-Digest", now.digest()));
      assertThatImage(run(mirror, "--json").exits(0)).is("current");
    }
    assertThat(read("Dockerfile")).isEqualTo(text);
  }

  @Test
  void aPinOfManyPlatformsCostsFourManifestGetsAndStillNoticesAMissingOne() throws IOException {
    TestIndex old = app.push(onManyPlatforms("1", "2025-01-01"));
    TestIndex now = app.push(onManyPlatforms("2", "2026-01-01"));
    write("Dockerfile", "FROM " + pin(old));

    List<String> requests =
        app.agentRequestsDuring(
            () -> assertThat(run("--content-only").succeeds().stdout()).contains("1 → 2"));

    assertThat(requests).filteredOn(line -> line.startsWith("GET manifests/")).hasSize(4);
    assertThat(requests).containsOnlyOnce("HEAD manifests/latest");
    assertThat(read("Dockerfile")).isEqualTo("FROM " + pin(now));

    write("Dockerfile", "FROM " + pin(old));
    Path file = Lab.write(agent.home().resolve("file"), "");
    assertThat(app.agentRequestsDuring(() -> run("--state-dir=" + file.resolve("x")).succeeds()))
        .filteredOn(line -> line.startsWith("GET manifests/"))
        .as("with a state directory that cannot be written")
        .hasSize(4);

    // A proxy cache answers 404 to HEAD until a client has fetched the manifest.
    app.front().on("HEAD .*/manifests/sha256:.*", request -> WireResponse.of(404));
    now = app.push(onManyPlatforms("2.1", "2026-06-01"));
    run().succeeds();

    app.deleteManifest(app.push(onManyPlatforms("3", "2027-01-01")).images().get(4));
    assertThat(run().exits(1).stderr()).contains("does not have the manifest");
    assertThat(read("Dockerfile")).isEqualTo("FROM " + pin(now));
  }

  private TestIndex onManyPlatforms(String version, String created) {
    return TestIndex.of(
            Stream.of("amd64", "arm64", "s390x", "ppc64le", "riscv64")
                .map(name -> app.image(version).createdOn(created).on("linux/" + name))
                .toArray(TestImage[]::new))
        .attested(version);
  }

  @Test
  void keepsModesAndLinksAndSkipsIgnoredBinaryAndOutsideFiles() throws IOException {
    String old = "image: " + pin(app.push(app.image("1")));
    String now = "image: " + pin(app.push(app.image("2")));
    git("init");
    write(".gitignore", "vendor/\n");
    write("vendor/a.yaml", old);
    Path real = write("shared/values", old);
    Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("r-xr-----"));
    Files.setAttribute(real, "unix:uid", 1234);
    Files.createSymbolicLink(folder.resolve("in.yaml"), Path.of("shared/values"));
    Path outside = Lab.write(agent.home().resolve("outside.yaml"), old);
    Path link = Files.createSymbolicLink(folder.resolve("out.yaml"), outside);
    Files.createSymbolicLink(folder.resolve("loop.yaml"), Path.of("loop.yaml"));
    write("binary.image", old + "\0");
    write("huge.yaml", old + "\n".repeat(9 << 20));

    assertThat(run().succeeds().stderr().lines())
        .hasSize(3)
        .allMatch(line -> line.matches(".*/(binary.image|huge.yaml|out.yaml): skipped: .*"));

    assertThat(real).hasContent(now);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(real)))
        .isEqualTo("r-xr-----");
    assertThat(Files.getAttribute(real, "unix:uid")).isEqualTo(1234);
    assertThat(folder.resolve("in.yaml")).isSymbolicLink();
    assertThat(real.getParent().toFile().list()).containsExactly("values");
    assertThat(read("vendor/a.yaml")).isEqualTo(old);
    assertThat(outside).hasContent(old);

    assertThat(agent.run("pin", folder + "/nope.yaml", link.toString()).exits(1).stderr())
        .contains("nope.yaml: cannot read the file: no such file");
    assertThat(link).isSymbolicLink().hasContent(now);
  }
}
