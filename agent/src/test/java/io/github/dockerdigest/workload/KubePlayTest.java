package io.github.dockerdigest.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KubePlayTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "5.8.2, r.example/app,        '',           true",
    "5.8.2, r.example/app:latest, '',           true",
    "5.8.2, r.example/app:1,      '',           false",
    "4.3.1, r.example/app:1,      '',           true",
    "5.8.2, r.example/app:1,      Always,       true",
    "5.8.2, r.example/app:latest, IfNotPresent, false",
    "4.3.1, r.example/app:latest, Never,        false"
  })
  void aUnitIsRefusedIfPodmanWouldPull(String podman, String image, String policy, boolean pulls)
      throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("my app.yaml"),
            """
            kind: ConfigMap
            ---
            kind: Deployment
            spec: {template: {spec: {containers: [{image: '%s', imagePullPolicy: '%s'}]}}}
            """
                .formatted(image, policy));
    String start =
        "{ path=/usr/bin/podman ; argv[]=/usr/bin/podman kube play --replace"
            + " --service-container=true %s ; ignore_errors=no }".formatted(file);
    KubePlay play =
        KubePlay.in(new Systemd.Unit("app.service", Map.of("ExecStart", start))).orElseThrow();

    Throwable refusal = catchThrowable(() -> play.requireNoPull("container app", podman));

    if (pulls) {
      assertThat(refusal).hasMessageContainingAll("pulls " + image, "IfNotPresent", "my app.yaml");
    } else {
      assertThat(refusal).isNull();
    }
  }
}
