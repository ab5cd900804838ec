package io.github.dockerdigest.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.dockerdigest.base.AgentException;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReferenceTest {
  private static final String HEX = "0123456789abcdef".repeat(4);

  @ParameterizedTest
  @CsvSource({
    "nginx, docker.io/library/nginx:latest, nginx:latest",
    "index.docker.io/nginx:1.27, docker.io/library/nginx:1.27, nginx:1.27",
    "library/a/b, docker.io/library/a/b:latest, library/a/b:latest",
    "localhost:5000, docker.io/library/localhost:5000, localhost:5000",
    "localhost/app, localhost/app:latest, localhost/app:latest",
    "registry-1.docker.io/nginx, registry-1.docker.io/nginx:latest,"
        + " registry-1.docker.io/nginx:latest",
    "Reg.Example:443/a__b/c--d:V1_x, Reg.Example:443/a__b/c--d:V1_x,"
        + " Reg.Example:443/a__b/c--d:V1_x",
    "[::1]:5000/app, [::1]:5000/app:latest, [::1]:5000/app:latest",
    "app@sha256:HEX, docker.io/library/app@sha256:HEX, app@sha256:HEX",
    "app:1@sha256:HEX, docker.io/library/app:1@sha256:HEX, app:1@sha256:HEX"
  })
  void followsDockersRules(String typed, String qualified, String familiar) {
    Reference reference = Reference.parse(typed.replace("HEX", HEX));

    assertThat(reference).hasToString(qualified.replace("HEX", HEX));
    assertThat(reference.familiar()).isEqualTo(familiar.replace("HEX", HEX));
  }

  @ParameterizedTest
  @CsvSource({
    "NGINX:Stable, lower case, nginx:Stable",
    "r.example/Team/App, lower case, r.example/team/app",
    "https://r.example/app:1, it is a URL, r.example/app:1",
    "docker://nginx, it is a URL, nginx",
    "https://hub.docker.com/_/nginx, Docker Hub page, nginx",
    "https://hub.docker.com/r/grafana/loki/tags, Docker Hub page, grafana/loki",
    "' nginx:1.27 ', spaces, nginx:1.27",
    "nginx: 1.27, spaces, nginx:1.27",
    "nginx\u200b, invisible, nginx",
    "\"nginx\", quotes, nginx",
    "nginx:, separator, nginx",
    "r.example//app, stray, r.example/app",
    "nginx:sha256:HEX, follows '@', nginx@sha256:HEX",
    "nginx@HEX, lacks, nginx@sha256:HEX"
  })
  void namesATypoAndItsCorrection(String typed, String cause, String correction) {
    assertThatThrownBy(() -> Reference.parse(typed.replace("HEX", HEX)))
        .hasMessageContaining(cause)
        .hasMessageEndingWith("did you mean \"" + correction.replace("HEX", HEX) + "\"?");
  }

  @ParameterizedTest
  @CsvSource({
    "'', it is empty",
    "HEX, image id",
    "sha256:HEX, image id",
    "nginx@sha256:0123abc, has 7 digits and needs 64",
    "nginx:1.0+build, a tag has",
    "a___b, each part of a repository name",
    "r.example:99999/app, a port is",
    "r_x.example/app, not a host name"
  })
  void namesTheRuleIfNoCorrectionIsLikely(String typed, String cause) {
    assertThatThrownBy(() -> Reference.parse(typed.replace("HEX", HEX)))
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "https://me:hunter2@r.example/app",
        "me:hunter2@r.example/app",
        "me:hunter2@r.example/A+B",
        "me:a/hunter2@r.example/app",
        "me:a@hunter2@r.example/app",
        "https://hunter2@r.example/app",
        " https://me:hunter2@r.example/app"
      })
  void neverRepeatsALogin(String typed) {
    assertThatThrownBy(() -> Reference.parse(typed))
        .hasMessageContaining("login")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void anyTextIsEitherExplainedOrReadsBackAsItself() {
    List<String> pieces =
        List.of(
            "a",
            "b.c",
            "Z",
            "/",
            ":",
            "@",
            "-",
            "_",
            "5000",
            " ",
            "[::1]",
            "localhost",
            "sha256:",
            HEX,
            "docker.io/",
            "İ");
    Random random = new Random(2);
    int samples = System.getenv("LAB_ALL") == null ? 4_000 : 20_000;
    for (int i = 0; i < samples; i++) {
      String text =
          random
              .ints(1 + random.nextInt(7), 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(Collectors.joining());
      Optional<Reference> parsed = Reference.tryParse(text);
      if (parsed.isPresent()) {
        assertThat(Reference.parse(parsed.get().toString())).as(text).isEqualTo(parsed.get());
        assertThat(Reference.parse(parsed.get().familiar())).as(text).isEqualTo(parsed.get());
      } else {
        assertThatThrownBy(() -> Reference.parse(text)).as(text).isInstanceOf(AgentException.class);
      }
    }
  }
}
