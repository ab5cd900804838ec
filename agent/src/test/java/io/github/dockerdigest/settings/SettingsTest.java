package io.github.dockerdigest.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.PolicySettings;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private static final String SAMPLE =
      "# Settings\ntimeout: 10s\nmin_age: 2h\nimages:\n  - nginx:1.27\n";

  @TempDir Path directory;

  @Test
  void aFlagBeatsTheEnvironmentWhichBeatsTheFile() throws IOException {
    Path file =
        Files.writeString(directory.resolve("c.yaml"), "timeout: 1s\nsettle: 1s\nsplay: 1s\n");
    Environment environment =
        new Environment(Map.of("DOCKER_DIGEST_TIMEOUT", "2s", "DOCKER_DIGEST_SETTLE", "2s"));

    Settings settings = Settings.load(Map.of(Setting.TIMEOUT, List.of("3s")), file, environment);

    assertThat(
            Stream.of(
                    Setting.TIMEOUT,
                    Setting.of(PolicyKey.SETTLE),
                    Setting.of(PolicyKey.SPLAY),
                    Setting.of(PolicyKey.PROBATION))
                .map(settings::get)
                .map(Duration::toSeconds))
        .containsExactly(3L, 2L, 1L, 600L);
  }

  @Test
  void anEmptyListOfEventsIsNone() throws IOException {
    Path file = Files.writeString(directory.resolve("c.yaml"), "notify-events: []");

    assertThat(Settings.load(Map.of(), file, new Environment(Map.of())).all(Setting.NOTIFY_EVENTS))
        .containsExactly(List.of("none"));
  }

  @Test
  void theSecretsFileMustExistAndAddsWhatNothingElseSets() throws IOException {
    Path secrets = directory.resolve("secrets.yaml");
    Path file =
        Files.writeString(directory.resolve("c.yaml"), "splay: 1s\nsecrets-file: " + secrets);
    Environment none = new Environment(Map.of());
    assertThatThrownBy(() -> Settings.load(Map.of(), file, none))
        .hasMessageContaining(secrets.toString());

    Files.writeString(secrets, "splay: 2s\nnotify-url: https://example.com/hook\n");
    Settings settings = Settings.load(Map.of(), file, none);

    assertThat(settings.get(Setting.of(PolicyKey.SPLAY))).hasSeconds(1);
    assertThat(settings.get(Setting.NOTIFY_URL)).hasPath("/hook");
  }

  @Test
  void everySecretsFileIsReadAndTheFirstWins() throws IOException {
    Path first = Files.writeString(directory.resolve("first.yaml"), "splay: 1s");
    Path second = Files.writeString(directory.resolve("second.yaml"), "splay: 2s\ntimeout: 3s");
    Path file =
        Files.writeString(
            directory.resolve("c.yaml"), "secrets-file: [%s, %s]".formatted(first, second));

    Settings settings = Settings.load(Map.of(), file, new Environment(Map.of()));

    assertThat(settings.get(Setting.of(PolicyKey.SPLAY))).hasSeconds(1);
    assertThat(settings.get(Setting.TIMEOUT)).hasSeconds(3);
  }

  @ParameterizedTest
  @CsvSource({
    "UTF-8,'',\\r\\n",
    "UTF-8,\uFEFF,\\n",
    "UTF-16LE,\uFEFF,\\r\\n",
    "UTF-16BE,\uFEFF,\\n",
    "UTF-8,'',\\r"
  })
  void readsAFileHoweverItWasSaved(String charset, String mark, String lineEnd) throws IOException {
    Settings settings =
        load((mark + SAMPLE.replace("\n", lineEnd.translateEscapes())).getBytes(charset));

    assertThat(settings.get(Setting.TIMEOUT)).hasSeconds(10);
    assertThat(settings.get(Setting.of(PolicyKey.MIN_AGE))).hasHours(2);
    assertThat(settings.all(Setting.IMAGES)).containsExactly(Reference.parse("nginx:1.27"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          timout: 5s                         | line 1: "timout" is not a setting; did you mean "timeout"?
          insecure-registry: a               | did you mean "allow-insecure-registry"?
          zzz: 1                             | they are state-dir, timeout
          \\ntimeout: 30                     | line 2: timeout: "30" is not a duration; add a unit
          timeout: 0s                        | is zero
          registry-mirror: http://[:21]      | is not a mirror
          registry-mirror: http://a:99999    | is not a mirror
          timeout:                           | line 1: timeout has no value
          timeout:5s                         | with a space after the colon
          timeout: [5s]                      | takes a single value
          timeout: 5s\\ntimeout: 6s          | line 2: timeout is set twice
          images:\\n\\t- nginx               | line 2: YAML allows no tab here
          keep:\u00a01\\ntimeout: 5s           | line 1: column 6 has a no-break space (U+00A0)
          keep: 1\\ntimeout\u00a0: 5s\\nsplay: 1s | line 2: column 8 has a no-break space
          images:\\n\u00a0 - nginx\\nkeep: 1    | line 2: column 1 has a no-break space
          keep: 1\\n\u200btimeout: 5s          | line 2: column 1 has an invisible character (U+200B)
          keep: 1\\ntimeout:5s\\n\\nsplay: 1s  | line 2: this line needs a colon and a space
          images: [a\\nkeep: 1\\nsplay: 1s    | line 1: a quote or a bracket on this line
          images:\\n  - Nginx                | line 2: images: "Nginx" is not an image reference
          copies: [[a]]                      | takes a list of plain values
          images:\\n  a: {min-aeg: 1h}       | line 2: "min-aeg" is not a per-image key; did you mean "min-age"?
          images:\\n  a:\\n    keep: many     | line 3: keep: "many" is not a whole number
          images:\\n  a:\\n  min-age: 1h      | line 3: min-age is a key, not an image; indent it
          images:\\n  a:\\n  a:latest:        | line 3: a:latest is listed twice
          images:\\n  - nginx: 1.27          | write its name as name:tag, with no space
          parallel: 0                        | from 1 to 999
          state-dir: state                   | must start with /
          no-rollback: maybe                 | neither true nor false
          allow-insecure-registry: http://r/ | did you mean "r"?
          keep: 1\\n\\0                      | line 2: it has a control character
          timeout: !a%20 b                  | is not valid YAML
          """)
  void namesTheLineAndTheCorrection(String content, String message) {
    assertThatThrownBy(() -> load(content.translateEscapes().getBytes(UTF_8)))
        .isInstanceOf(AgentException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "# nothing\n", "---\n", "--- {}\n", "images:\n"})
  void anEmptyFileSetsNothing(String content) throws IOException {
    assertThat(load(content.getBytes(UTF_8)).all(Setting.IMAGES)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"images:\n  a:1:\n    min_age: 2h\n  b:\n", "images: [{'a:1': {min-age: 2h}}, b]"})
  void anImageCanHaveItsOwnKeys(String content) throws IOException {
    PolicySettings policies = load(content.getBytes(UTF_8)).policies();

    assertThat(policies.images()).containsExactly(Reference.parse("a:1"), Reference.parse("b"));
    assertThat(policies.entryOf(Reference.parse("a:1")).get(PolicyKey.MIN_AGE)).hasHours(2);
    assertThat(policies.entryOf(Reference.parse("b"))).isEqualTo(UpdatePolicy.EMPTY);
  }

  @Test
  void aMistypedVariableIsNamed() {
    assertThatThrownBy(
            () ->
                Settings.load(
                    Map.of(),
                    null,
                    new Environment(
                        Map.of(
                            "DOCKER_DIGEST_CONFIG",
                            directory + "/none",
                            "DOCKER_DIGEST_STATEDIR",
                            "/x"))))
        .hasMessageEndingWith("did you mean DOCKER_DIGEST_STATE_DIR?");
  }

  @Test
  void theManualsTablesMatchTheDefinitions() throws IOException {
    String page = Files.readString(Path.of("../docs/settings.md"));

    assertThat(page)
        .withFailMessage("docs/settings.md is out of date. Run scripts/reference.")
        .isEqualTo(SettingsPage.withCurrentTables(page));
  }

  private Settings load(byte[] content) throws IOException {
    return Settings.load(
        Map.of(), Files.write(directory.resolve("c.yaml"), content), new Environment(Map.of()));
  }
}
