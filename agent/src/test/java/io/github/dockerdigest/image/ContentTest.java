package io.github.dockerdigest.image;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.base.Json;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ContentTest {
  private static final String CONFIG =
      """
      {"os": "linux", "architecture": "amd64", "created": "2026-01-02T04:04:05.60+01:00",
       "rootfs": {"diff_ids": ["sha256:1"]},
       "config": {"Cmd": ["run"], "Labels": {"b": "2", "a": "1"}, "ExposedPorts": {"80": {}},
                  "Healthcheck": {"Test": ["CMD", "ok"]}}}\
      """;
  private static final String INSPECT =
      """
      {"Os": "linux", "Architecture": "amd64", "Created": "2026-01-02T03:04:05.6Z",
       "RootFS": {"Layers": ["sha256:1"]},
       "Config": {"Hostname": "", "User": "", "Env": null, "Entrypoint": [], "Cmd": ["run"],
                  "Labels": {"a": "1", "b": "2"}, "ExposedPorts": {"80/tcp": {}}, "Volumes": null,
                  "Healthcheck": {"Test": ["CMD", "ok"], "Retries": 0}}}\
      """;

  @Test
  void anInspectMatchesTheConfigThatItCameFrom() throws IOException {
    assertThat(inspected(INSPECT).sameAs(remote("one"))).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "sha256:1,sha256:2",
    "05.6Z,05.7Z",
    "run,walk",
    "\"2\",\"3\"",
    "80/tcp,80/udp",
    "null,[\"A=1\"]",
    "\"Retries\": 0,\"Retries\": 1",
    "amd64,arm64"
  })
  void anyLayerTimeOrRunSettingTellsThemApart(String before, String after) throws IOException {
    assertThat(inspected(INSPECT.replace(before, after)).sameAs(remote("one"))).isFalse();
  }

  @Test
  void configDigestsDecideWhereBothAreKnown() throws IOException {
    assertThat(remote("one").sameAs(remote("other"))).isFalse();
  }

  private static Content remote(String name) throws IOException {
    return Content.ofConfig(Digest.of(name), Json.parse(CONFIG.getBytes(UTF_8)));
  }

  private static Content inspected(String json) throws IOException {
    return Content.ofInspect(null, Json.parse(json.getBytes(UTF_8)));
  }
}
