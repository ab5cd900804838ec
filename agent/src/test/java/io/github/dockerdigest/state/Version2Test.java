package io.github.dockerdigest.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Log;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.plan.ImageRecord;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code state-v2} sets every field of every record but the journal's. */
class Version2Test {
  private static final Reference IMAGE = Reference.parse("nginx:1.27");
  private static final String RECORD = RecordStore.nameOf("images", IMAGE);

  private final Map<String, String> fixture = Fixtures.load("state-v2");
  @TempDir Path directory;
  @TempDir Path rewritten;

  @Test
  void everyRecordIsWrittenExactlyAsItWasRead() {
    Fixtures.write(directory, fixture);
    State from = Fixtures.open(directory);
    State to = Fixtures.open(rewritten);

    to.images().update(IMAGE, blank -> from.images().get(IMAGE));
    to.trials().update(IMAGE, none -> from.trials().get(IMAGE));
    from.history().events().forEach(to.history()::add);
    to.resolutions().replace(from.resolutions().all());
    to.backoffs()
        .remember(
            "registry.example.com", from.backoffs().until("registry.example.com").orElseThrow());
    to.lastCatalog().namedImages(from.lastCatalog().source().orElseThrow());
    to.lastResults().update(none -> from.lastResults().read());

    assertThat(Fixtures.read(rewritten))
        .containsOnlyKeys(fixture.keySet())
        .allSatisfy(
            (name, text) -> assertThat(Lab.parse(text)).isEqualTo(Lab.parse(fixture.get(name))));
  }

  @ParameterizedTest
  @CsvSource({
    "'', quarantine",
    "'', puppet",
    "'', version",
    "/puppet, policy",
    "/puppet, ensure",
    "/quarantine/0, digest",
    "/quarantine/0/content, fingerprint"
  })
  void aRecordWithoutARequiredFieldBlocksOnlyItsImage(String parent, String field) {
    Reference other = Reference.parse("redis:7");
    Fixtures.write(directory, fixture);
    State state = Fixtures.open(directory);
    List<ImageVersion> bad = state.images().get(IMAGE).quarantine();
    state.images().update(other, record -> record.withQuarantined(bad));
    JsonNode damaged = Lab.parse(fixture.get(RECORD));
    ((ObjectNode) damaged.at(parent)).remove(field);
    Path file = Lab.write(directory.resolve(RECORD), damaged.toString());

    assertThatThrownBy(() -> state.images().update(IMAGE, ImageRecord::withoutQuarantine))
        .hasMessageContainingAll(file.toString(), "damaged", "remove it", "quarantine");
    assertThat(state.images().all()).extracting(ImageRecord::image).containsExactly(other);
    assertThat(state.warnings()).singleElement().asString().contains(file.toString());
    assertThat(file).hasContent(damaged.toString());
  }

  @Test
  void aDamagedJournalEntryBlocksOnlyItsImageAndIsLoggedOnce() {
    Fixtures.write(directory, Fixtures.load("state-v1-updates/container-advancing"));
    Path file =
        Lab.write(
            directory.resolve(RecordStore.nameOf("journal", IMAGE)),
            "{\"version\":2,\"env\":planted");
    RecordCache process = new RecordCache();
    ByteArrayOutputStream log = new ByteArrayOutputStream();

    for (int request = 0; request < 2; request++) {
      State state = new State(directory, Clock.systemUTC(), process);
      assertThat(
              Log.redirect(
                  new PrintStream(log, true, UTF_8), () -> state.journal().unfinished().size()))
          .isEqualTo(1);
      assertThat(state.warnings()).hasSize(1);
      assertThatThrownBy(() -> state.journal().has(IMAGE))
          .hasMessageContainingAll(file.toString(), "remove it");
    }

    assertThat(log.toString(UTF_8)).containsOnlyOnce(file.toString()).doesNotContain("planted");
  }

  @Test
  void aDamagedCatalogFileDoesNotCountAsMissing() {
    Lab.write(directory.resolve("catalog.json"), "{\"version\":2}");

    assertThatThrownBy(() -> Fixtures.open(directory).lastCatalog().source())
        .hasMessageContainingAll("catalog.json", "damaged");
  }

  @Test
  void damagedCachesAreDiscardedWithAWarning() {
    fixture.replaceAll((name, text) -> "{\"version\":2}");
    Fixtures.write(directory, fixture);
    State state = Fixtures.open(directory);

    assertThat(state.history().events()).isEmpty();
    assertThat(state.trials().get(IMAGE).trials()).isEmpty();
    assertThat(state.resolutions().all()).isEmpty();
    assertThat(state.backoffs().until("registry.example.com")).isEmpty();
    assertThat(state.lastResults().read().fact()).isEmpty();

    assertThat(state.warnings()).hasSize(5);
    assertThat(Fixtures.read(directory).keySet())
        .filteredOn(name -> name.endsWith(".damaged"))
        .hasSize(5);
  }
}
