package io.github.dockerdigest.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.lab.Lab;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.JournalEntry;
import io.github.dockerdigest.plan.Update;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * {@code state-v1-updates} holds what release 0.1.0 had stored in each phase of an update, for each
 * kind of workload.
 */
class MigrationTest {
  private static final Reference IMAGE = Reference.parse("127.0.0.1:40869/team/app3:latest");
  private static final String RECORD = RecordStore.nameOf("images", IMAGE);
  private static final Pattern ID = Pattern.compile("[0-9a-f]{64}");

  private final Map<String, String> released = Fixtures.load("state-v1");
  @TempDir Path directory;

  static Stream<String> updates() {
    return Stream.of("container", "systemd", "compose", "swarm")
        .flatMap(
            driver ->
                Stream.of("preparing", "advancing", "reverting", "finishing")
                    .map(phase -> driver + "-" + phase));
  }

  @ParameterizedTest
  @MethodSource("updates")
  void anUnfinishedUpdateMigratesWhole(String name) {
    Map<String, String> before = Fixtures.load("state-v1-updates/" + name);
    Fixtures.write(directory, before);
    List<Object> readInPlace = contents();

    State state = migrate();

    assertThat(contents()).isEqualTo(readInPlace);
    assertThat(state.journal().unfinished())
        .singleElement()
        .satisfies(
            update -> {
              assertThat(
                      update.workloads().get(0).kind()
                          + "-"
                          + oldPhase(state.journal().entryOf(update).orElseThrow()))
                  .isEqualToIgnoringCase(name);
              assertThat(update)
                  .isEqualTo(Update.of(update.images(), update.workloads(), update.policy()));
            });
    assertThat(Fixtures.read(directory))
        .containsOnlyKeys(before.keySet().stream().filter(file -> file.endsWith(".json")).toList())
        .allSatisfy(
            (file, text) -> {
              assertThat(text).startsWith("{\"version\":2,").doesNotContain("crc32");
              assertThat(ids(text)).containsAll(ids(before.get(file)));
            });
  }

  @Test
  void puppetsAttributesBecomeAPolicy() {
    Fixtures.write(directory, released);
    Fixtures.write(directory, Fixtures.load("state-v1-updates/systemd-preparing"));

    migrate();

    List<JsonNode> resources =
        Fixtures.read(directory.resolve("images")).values().stream()
            .map(text -> Lab.parse(text).path("puppet"))
            .toList();
    assertThat(resources)
        .map(resource -> resource.path("policy"))
        .containsExactlyInAnyOrder(
            Lab.json(
                "{'min-age':'0s','window':'Mon-Sun 00:00-24:00"
                    + " UTC','health-timeout':'5s','action':'restart'}"),
            Lab.json(
                "{'min-age':'0s','splay':'0s','health-timeout':'20s','rollback':'true','platform':'linux/amd64','unit-prefix':'docker-','action':'restart'}"));
    assertThat(resources)
        .as("an empty list meant that it was not set")
        .allMatch(resource -> resource.path("services").isNull());
  }

  /** A kill leaves some files in each version, old copies, and half of a temporary file. */
  @Test
  void theNextRunContinuesAfterAKillAtAnyFile() {
    Fixtures.write(directory, released);
    List<Object> expected = contents();
    migrate();
    Map<String, String> migrated = Fixtures.read(directory);
    Map<String, String> partly = new TreeMap<>(released);

    migrated.forEach(
        (name, text) -> {
          partly.put(name, text);
          Fixtures.write(directory, partly);
          Lab.write(directory.resolve(name).resolveSibling(".draft"), text.substring(0, 20));

          assertThat(contents()).isEqualTo(expected);
          migrate();
          assertThat(Fixtures.read(directory)).isEqualTo(migrated);
          partly.remove(name + Version1.COPY);
        });
  }

  @Test
  void nothingIsWrittenOrTakenForInterruptedWhileAnOldUpdateHoldsTheLock() {
    Fixtures.write(directory, released);
    State state = Fixtures.open(directory);
    Lock oldUpdate =
        new StateFiles(directory, new RecordCache())
            .openLock("host.lock", Deadline.after(Duration.ZERO));

    try (oldUpdate) {
      state.ifPossible(() -> state.images().update(IMAGE, ImageRecord::withoutQuarantine));

      assertThat(state.warnings()).singleElement().asString().contains("host.lock");
      assertThat(state.interruptedUpdates()).isEmpty();
      assertThatThrownBy(
              () ->
                  new StateFiles(directory, new RecordCache())
                      .lock("locks/image", Deadline.after(Duration.ZERO)))
          .hasMessageContaining("host.lock");
      assertThat(state.images().get(IMAGE).quarantine()).hasSize(1);
      assertThat(Fixtures.read(directory)).isEqualTo(released);
    }

    assertThat(state.interruptedUpdates()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theCopyReplacesARecordThatIsMissingOrHasAWrongChecksum(boolean missing) {
    released.compute(RECORD, (name, text) -> missing ? null : text.replace("\"web\"", "\"www\""));
    Fixtures.write(directory, released);

    assertThat(migrate().images().get(IMAGE).quarantine()).hasSize(1);

    assertThat(Fixtures.read(directory)).doesNotContainKey(RECORD + Version1.COPY);
    assertThat(directory.resolve(RECORD)).content().contains("\"web\"").doesNotContain("www");
  }

  @Test
  void aRecordWhoseCopyIsDamagedTooBlocksItsImageAndTheOtherFilesMigrate() {
    released.replaceAll(
        (name, text) -> name.startsWith(RECORD) ? text.replace("\"web\"", "\"www\"") : text);
    Fixtures.write(directory, released);
    State state = Fixtures.open(directory);

    takeALock(state);

    assertThatThrownBy(() -> state.images().get(IMAGE)).hasMessageContainingAll(RECORD, "damaged");
    assertThat(Fixtures.read(directory))
        .allSatisfy(
            (name, text) ->
                assertThat(text.startsWith(Version1.PREFIX)).isEqualTo(name.startsWith(RECORD)));
  }

  private State migrate() {
    State state = Fixtures.open(directory);
    takeALock(state);
    assertThat(state.warnings()).isEmpty();
    return state;
  }

  private static void takeALock(State state) {
    state.locks().holding(Set.of("image"), Duration.ZERO, () -> true);
  }

  private static String oldPhase(JournalEntry entry) {
    return switch (entry.phase()) {
      case UPDATING -> entry.step() == 0 ? "preparing" : "advancing";
      case ROLLING_BACK -> "reverting";
      case CLEANING_UP -> "finishing";
    };
  }

  private List<Object> contents() {
    State state = Fixtures.open(directory);
    List<Object> contents =
        List.of(
            state.images().all(),
            state.journal().unfinished(),
            state.history().events(),
            state.trials().get(IMAGE),
            state.resolutions().all(),
            state.lastCatalog().source(),
            state.lastResults().read());
    assertThat(state.warnings()).isEmpty();
    return contents;
  }

  private static List<String> ids(String text) {
    return ID.matcher(text).results().map(MatchResult::group).toList();
  }
}
