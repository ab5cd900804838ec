package io.github.dockerdigest.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.JournalEntry;
import io.github.dockerdigest.plan.Step;
import io.github.dockerdigest.spec.PolicyKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * {@code state-v1} is the state of a canary after one update and one rollback. Its agent was killed
 * during the next update. These tests read it without a migration.
 */
class Version1Test {
  private static final Path STORED = Path.of("src/test/resources/state-v1");

  @TempDir Path directory;
  private State state;
  private ImageRecord app;

  @BeforeEach
  void openACopy() throws IOException {
    try (Stream<Path> files = Files.walk(STORED)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path copy = directory.resolve(STORED.relativize(file));
        Files.createDirectories(copy.getParent());
        Files.write(copy, Files.readAllBytes(file));
      }
    }
    state = new State(directory, Clock.systemUTC(), new RecordCache());
    app =
        state.images().all().stream().filter(each -> each.puppet() != null).findAny().orElseThrow();
  }

  @AfterEach
  void nothingWasDamaged() {
    assertThat(state.warnings()).isEmpty();
  }

  @Test
  void theImageRecordOpens() {
    assertThat(app.quarantine()).hasSize(1);
    assertThat(app.puppet().containers()).containsExactly("web");
    assertThat(app.puppet().soak()).isEqualTo(Duration.ofHours(1));
    assertThat(app.puppet().policy().get(PolicyKey.WINDOW)).hasToString("Mon-Sun 00:00-24:00 UTC");
    assertThat(state.trials().get(app.image()).trials()).isNotEmpty();
  }

  @Test
  void theJournalOpens() {
    assertThat(state.journal().unfinished())
        .singleElement()
        .satisfies(
            update -> {
              JournalEntry entry = state.journal().entryOf(update).orElseThrow();
              assertThat(update.steps().get(entry.step()))
                  .isEqualTo(new Step(Step.Kind.REPLACE, 0));
              assertThat(update.workloads()).hasSize(1);
              assertThat(update.tags()).hasSize(2);
            });
  }

  @Test
  void theHistoryOpens() {
    assertThat(state.history().events())
        .extracting(Event::action)
        .containsSubsequence(Event.Action.UPDATED, Event.Action.ROLLED_BACK);
  }

  @Test
  void eventsCanBeAddedToTheHistory() {
    List<Event> events = new ArrayList<>(state.history().events());
    Event next =
        new Event(
            Instant.EPOCH,
            events.get(0).image(),
            Event.Action.REMOVED,
            null,
            null,
            "it is no longer wanted",
            List.of(),
            "puppet");
    events.add(next);

    state.history().add(next);

    assertThat(state.history().events()).isEqualTo(events);
  }

  @Test
  void theRegistryCachesOpen() {
    Digest latest = state.resolutions().all().get(0).digest();

    assertThat(state.documents().get(latest)).isPresent();
    assertThat(state.backoffs().until("127.0.0.1:43199")).isPresent();
  }

  @Test
  void theFactOpens() {
    AtomicReference<LastResults.Stored> stored = new AtomicReference<>();
    state.lastResults().update(before -> stored.updateAndGet(none -> before));

    assertThat(stored.get().fact().path("images").has(app.image().toString())).isTrue();
  }
}
