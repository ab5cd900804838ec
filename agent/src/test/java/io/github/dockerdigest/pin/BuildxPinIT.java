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
  @Test
  void whatBuildxPushedWithProvenanceIsPinnedSoThatItCanBePulled() throws IOException {
    use(ImageStore.CONTAINERD);
    Path context = Lab.directory("context");
    Lab.write(context.resolve("Dockerfile"), "FROM scratch\nCOPY Dockerfile /\n");
    Path metadata = agent.home().resolve("build.json");
    engine.docker(
        "buildx",
        "build",
        "--provenance=true",
        "--push",
        "--metadata-file=" + metadata,
        "--tag=" + app.latest(),
        context.toString());
    String pushed = Json.parse(Files.readAllBytes(metadata)).path("containerimage.digest").asText();
    engine.docker("image", "rm", app.latest());
    Path file = Lab.write(agent.home().resolve("compose.yaml"), "image: " + app.latest());

    agent.run("pin", "--add", file.toString()).succeeds();

    String pin = app.latest() + "@" + pushed;
    assertThat(file).hasContent("image: " + pin);
    assertThat(Child.run("crane", "manifest", pin).succeeds().stdout())
        .contains("attestation-manifest");
    engine.docker("pull", pin);
  }
}
