package io.github.dockerdigest.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.plan.Event;
import java.util.List;

/** What changed, when and why: the newest thousand events. */
public final class History {
  private static final String FILE = "history.json";
  private static final int LIMIT = 1000;
  private static final int SIZE_LIMIT = 2 << 20;

  record Stored(List<StoredEvent> events) {
    List<Event> toEvents() {
      return events.stream().map(StoredEvent::toEvent).toList();
    }
  }

  private final StateFiles files;

  History(StateFiles files) {
    this.files = files;
  }

  /** Oldest first. */
  public List<Event> events() {
    return files
        .readOrDiscard(FILE, StateFiles.Parser.of(Stored.class, Stored::toEvents))
        .orElse(List.of());
  }

  /**
   * Like {@link #events}, but empty if the file cannot be read, as that must not stop a rollback.
   */
  public List<Event> readable() {
    try {
      return events();
    } catch (StateFailure unreadable) {
      return List.of();
    }
  }

  /** A value that changes whenever the events do. It does not read the file. */
  public String revision() {
    return files.entry(FILE).toString();
  }

  /** Skips an event that is already stored, as recovery from a crash may finish an update twice. */
  public void add(Event event) {
    JsonNode added = Json.tree(StoredEvent.of(event));
    files.exclusively(
        () -> {
          // The earlier events stay JSON trees, as binding a thousand of them is slow.
          List<JsonNode> events =
              Json.elements(
                  files
                      .readOrDiscard(FILE, StateCodec::fields)
                      .orElseGet(Json::object)
                      .path("events"));
          if (!events.contains(added)) {
            events.add(added);
            files.replace(FILE, encodeNewest(events, LIMIT), true);
          }
        });
  }

  private static byte[] encodeNewest(List<JsonNode> events, int limit) {
    int count = Math.min(limit, events.size());
    ObjectNode stored = Json.object();
    stored.putArray("events").addAll(events.subList(events.size() - count, events.size()));
    byte[] file = StateCodec.encode(stored);
    return file.length <= SIZE_LIMIT || count == 1 ? file : encodeNewest(events, count * 3 / 4);
  }
}
