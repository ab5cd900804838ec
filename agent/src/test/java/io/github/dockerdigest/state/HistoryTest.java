package io.github.dockerdigest.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryTest {
  @TempDir Path directory;

  @Test
  void anEventThatIsAddedTwiceInARowIsRecordedOnce() {
    Event first = event(1, "new content");
    Event second = event(2, "new content");

    List.of(first, first, second).forEach(history()::add);

    assertThat(history().events()).containsExactly(first, second);
  }

  @Test
  void itKeepsTheNewestThousand() throws IOException {
    List<Event> events = IntStream.rangeClosed(0, 1000).mapToObj(at -> event(at, "")).toList();
    Files.write(
        file(),
        StateCodec.encode(
            new History.Stored(events.stream().limit(1000).map(StoredEvent::of).toList())));

    history().add(events.get(1000));

    assertThat(history().events()).isEqualTo(events.subList(1, 1001));
  }

  @Test
  void itKeepsFewerEventsIfTheyAreLong() {
    List<Event> events =
        IntStream.range(0, 5).mapToObj(at -> event(at, "x".repeat(500_000))).toList();

    events.forEach(history()::add);

    assertThat(file().toFile()).size().isLessThanOrEqualTo(2 << 20);
    assertThat(history().events())
        .extracting(event -> event.time().getEpochSecond())
        .containsExactly(2L, 3L, 4L);
  }

  private History history() {
    return new State(directory, Clock.systemUTC(), new RecordCache()).history();
  }

  private Path file() {
    return directory.resolve("history.json");
  }

  private static Event event(int second, String why) {
    return new Event(
        Instant.ofEpochSecond(second),
        Reference.parse("nginx:1.27"),
        Event.Action.UPDATED,
        null,
        null,
        why,
        List.of("web"),
        "command");
  }
}
