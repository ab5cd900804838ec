package io.github.dockerdigest.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabRegistry;
import io.github.dockerdigest.lab.LabTest;
import io.github.dockerdigest.lab.TestImage;
import io.github.dockerdigest.lab.TestIndex;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real Podman, through its Docker-compatible socket and with its own login. */
class PodmanIT extends LabTest {
  private final Path directory = Lab.directory("podman");
  private String program = "podman";

  @ParameterizedTest
  @ValueSource(strings = {"tools/usr/bin/podman", "podman5/bin/podman"})
  void checkAndSyncFollowRealChangesOnly(String part) throws IOException {
    program = Lab.part(part).toString();
    String host =
        closeLater(LabRegistry.shared().alsoServedWith(LabRegistry.basicAuth("ci", "secret")))
            .host();
    String image = host + "/" + app.path();
    String unreachable = "127.0.0.1:" + Lab.freePort();
    writeRegistriesConf(host, unreachable);
    Path socket = Files.createDirectory(directory.resolve("podman")).resolve("podman.sock");
    Child service =
        closeLater(
            podman(
                Map.of("HOME", directory.toString()),
                "system",
                "service",
                "--time=0",
                "unix://" + socket));
    service.awaitReady(() -> Files.exists(socket));
    podman(
            Map.of("XDG_RUNTIME_DIR", directory.toString()),
            "login",
            "--tls-verify=false",
            "-u",
            "ci",
            "-p",
            "secret",
            host)
        .finish()
        .succeeds();
    agent.unset("DOCKER_HOST").env("XDG_RUNTIME_DIR", directory.toString());
    // Like the infra container of a pod, this one has no image.
    podman(Map.of(), "create", "--network=none", "--rootfs", directory.toString(), "true")
        .finish()
        .succeeds();

    app.push(TestIndex.of(app.image("1")).attested("first"));
    agent.run("sync", image, "--detailed-exitcodes").exits(2);
    assertThat(version(image)).isEqualTo("1");
    assertThat(reason(image)).isEqualTo("same_digest");

    app.push(TestIndex.of(app.image("1")).attested("second"));
    assertThat(reason(image)).isEqualTo("same_content");

    app.push(TestIndex.of(app.image("2")));
    assertThat(reason(image)).isEqualTo("new_content");
    Supplier<String> hold =
        () -> agent.json("check", image, "--splay", "1000d").image().path("detail").asText();
    assertThat(hold.get())
        .as("this host's share of the splay")
        .contains("until")
        .isEqualTo(hold.get());
    agent.run("sync", image, "--detailed-exitcodes").exits(2);
    assertThat(version(image)).isEqualTo("2");
    agent.run("sync", image, "--detailed-exitcodes").exits(0);

    String mirrored = unreachable + app.path().replaceFirst("^team", "/upstream");
    app.push(app.image("3"));
    agent.env("HOME", directory.toString());
    agent.run("sync", mirrored, "--detailed-exitcodes").exits(2);
    assertThat(version(mirrored)).isEqualTo("3");
  }

  private void writeRegistriesConf(String host, String unreachable) {
    // conda-forge's build ignores CONTAINERS_REGISTRIES_CONF, but not the user's own file.
    Lab.write(
        directory.resolve(".config/containers/registries.conf"),
        """
        [[registry]]
        location = "%s"
        insecure = true
        [[registry]]
        location = "%s/upstream"
        mirror = [{location = "%s/team", insecure = true}]
        """
            .formatted(host, unreachable, app.front().host()));
  }

  private String reason(String image) {
    return agent.json("check", image).succeeds().image().path("reason").asText();
  }

  private String version(String image) {
    return podman(Map.of(), "image", "inspect", image)
        .finish()
        .succeeds()
        .json()
        .at("/0/Labels")
        .path(TestImage.VERSION_LABEL)
        .asText();
  }

  private Child podman(Map<String, String> variables, String... arguments) {
    Stream<String> podman =
        Stream.of(
            program,
            "--root=" + directory.resolve("root"),
            "--runroot=" + directory.resolve("run"));
    return new Child(Stream.concat(podman, Stream.of(arguments)).toList(), variables);
  }
}
