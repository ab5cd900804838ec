package io.github.dockerdigest.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CopySettingsTest {
  @TempDir Path directory;

  @Test
  void theFileAndTheVariableGiveTheSameCopies() throws IOException {
    List<Copy> expected =
        List.of(
            new Copy(Reference.parse("a:1"), Reference.parse("r.example/a:2"), null),
            new Copy(
                Reference.parse("b"),
                Reference.parse("r.example/b"),
                Platform.parse("linux/arm64")));

    assertThat(
            copies(
                "[{source: 'a:1', target: 'r.example/a:2'}, {platform: linux/arm64, target:"
                    + " r.example/b, source: b}]",
                Map.of()))
        .isEqualTo(expected);
    assertThat(
            copies(
                "[]",
                Map.of("DOCKER_DIGEST_COPIES", "a:1=r.example/a:2,b=r.example/b=linux/arm64")))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "[{source: a}] | needs both a source and a target",
        "[{source: a, traget: b}] | did you mean \"target\"",
        "[{source: a, target: b, source: c}] | takes one source",
        "[{source: a, target: [b, c]}] | takes one target",
        "[{source: a, target: b, platform: arm64}] | such as linux/arm64",
        "[{source: a, target: docker.io/library/a}] | both the source and the target",
        "[{source: a, target: c}, {source: b, target: 'c:latest'}] | target of two copies",
        "[a] | write SOURCE=TARGET"
      })
  void aWrongEntryNamesItsLineAndTheRemedy(String list, String words) {
    assertThatThrownBy(() -> copies(list, Map.of()))
        .isInstanceOf(AgentException.class)
        .hasMessageContainingAll("line 1", words);
  }

  @Test
  void aTargetCannotHaveADigest() {
    assertThatThrownBy(() -> Copy.parse("a=b@" + Digest.of("b")))
        .hasMessageContaining("name a tag alone");
  }

  private List<Copy> copies(String list, Map<String, String> variables) throws IOException {
    Path file = Files.writeString(directory.resolve("config.yaml"), "copies: " + list);
    return Settings.load(Map.of(), file, new Environment(variables)).all(Setting.COPIES);
  }
}
