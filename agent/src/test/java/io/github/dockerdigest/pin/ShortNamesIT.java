package io.github.dockerdigest.pin;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.auth.TestAuthority;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.Ran;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.registry.ScriptedRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Names without a registry, which a third party may own on Docker Hub. The lab's registry is its
 * mirror.
 */
class ShortNamesIT extends PinFixture {
  private final ScriptedRegistry hub = new ScriptedRegistry();
  private final String name = app.path() + ":latest";
  private TestImage old;
  private TestImage now;

  @BeforeEach
  void startFakeDockerHub() {
    old = app.push(app.image("1").createdOn("2025-01-01"));
    now = app.push(app.image("2"));
    TestAuthority authority = new TestAuthority();
    hub.withTls(authority, authority.issue("registry-1.docker.io").build())
        .on(".*", request -> ScriptedRegistry.status(404));
    agent
        .env("HTTPS_PROXY", hub.proxy())
        .env("SSL_CERT_FILE", Lab.write(agent.home().resolve("ca"), authority.pem()).toString());
  }

  @AfterEach
  void closeHub() {
    hub.close();
  }

  @Test
  void aNameWithoutARegistryMovesOnlyIfDockerHubHasItsOldDigest() throws IOException {
    String ours = "a::image: " + name + "@" + Digest.of("in a private registry") + "\n";
    write("node.yaml", ours + "b::image: " + name + "@" + old.digest() + "\n");

    assertThat(pinOnHub().stderr())
        .contains("node.yaml:1: skipped", "its digest is not in docker.io/");

    assertThat(read("node.yaml")).isEqualTo(ours + "b::image: " + name + "@" + now.digest() + "\n");
  }

  @Test
  void helmsGlobalRegistryIsAskedAndNotDockerHub() throws IOException {
    String values =
        "global: {imageRegistry: '%s'}\nimage: {repository: %s, tag: latest, digest: '%s'}";
    write("values.yaml", values.formatted(app.front().host(), app.path(), old.digest()));

    run().succeeds();

    assertThat(read("values.yaml"))
        .isEqualTo(values.formatted(app.front().host(), app.path(), now.digest()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          a::image: @                            | docker::registry: r.example        | may name its registry
          spec: {containers: [{image: '@'}]}     | images: [{name: '@', newName: b}]  | may rename it
          services: {web: {image: '@'}}          | services: {web: {build: .}}        | builds it
          services: {web: {image: '@'}}          | services: {a: {image: '@', build: .}} | it is built here
          docker::runs: {web: {image: '@'}}      | docker_image_digest::images: {'@': {containers: web}} | matched by this name
          docker::images: {'@': {}}              | docker::images: {'@': {ensure: absent}} | declared absent
          """)
  void anotherFileCanPreventAddingADigest(String text, String other, String why)
      throws IOException {
    write("a.yaml", text.replace("@", name));
    write("b.yaml", other.replace("@", name));

    assertThat(pinOnHub("--add").stderr()).containsPattern("a.yaml:1: skipped .*b.yaml.*" + why);
    assertThat(read("a.yaml")).doesNotContain("@");

    Files.delete(folder.resolve("b.yaml"));
    pinOnHub("--add");
    assertThat(read("a.yaml")).contains("@" + now.digest());
  }

  private Ran pinOnHub(String... options) {
    return run(Stream.concat(
                Stream.of("--registry-mirror=http://" + app.front().host()), Stream.of(options))
            .toArray(String[]::new))
        .succeeds();
  }
}
