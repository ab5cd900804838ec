package io.github.dockerdigest.pin;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.lab.Child;
import io.github.dockerdigest.lab.ImageStore;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.lab.LabTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class BuildxPinIT extends LabTest {
  private final Path context = Lab.directory("context");

  @Test
  void whatBuildxPushedWithProvenanceIsPinnedSoThatItCanBePulled() throws IOException {
    use(ImageStore.CONTAINERD);
    Lab.write(context.resolve("Dockerfile"), "FROM scratch\nCOPY Dockerfile /\n");
    String first = buildAndPush();
    Path file = Lab.write(agent.home().resolve("compose.yaml"), "image: " + app.latest());

    agent.run("pin", "--add", file.toString()).succeeds();

    assertThat(file).hasContent("image: " + first);
    assertThat(Child.run("crane", "manifest", first).succeeds().stdout())
        .contains("attestation-manifest");

    String rebuilt = buildAndPush();
    assertThat(rebuilt).as("new provenance moves the tag").isNotEqualTo(first);
    agent.run("pin", "--content-only", "--check", file.toString()).exits(0);
    assertThat(agent.run("pin", file.toString()).succeeds().stdout()).contains("attestation only");

    assertThat(file).hasContent("image: " + rebuilt);
    engine.docker("image", "rm", app.latest());
    engine.docker("pull", rebuilt);
  }

  /** The reference, with the digest that buildx says it pushed. */
  private String buildAndPush() throws IOException {
    Path metadata = agent.home().resolve("build.json");
    engine.docker(
        "buildx",
        "build",
        "--provenance=true",
        "--push",
        "--metadata-file=" + metadata,
        "--tag=" + app.latest(),
        context.toString());
    return app.latest()
        + "@"
        + Json.parse(Files.readAllBytes(metadata)).path("containerimage.digest").asText();
  }
}
