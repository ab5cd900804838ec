package io.github.dockerdigest.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import java.util.List;

/** What changed, when and why: the newest thousand events. */
public final class History {
  private static final String FILE = "history.json";
  private static final int LIMIT = 1000;
  private static final int SIZE_LIMIT = 2 << 20;

  record Stored(List<Event> events) {}

  private final StateFiles files;

  History(StateFiles files) {
    this.files = files;
  }

  /** Oldest first. */
  public List<Event> events() {
    return files.read(FILE, Stored.class).map(Stored::events).orElse(List.of());
  }

  /** Differs whenever the events do, and is cheap to ask for. */
  public String revision() {
    return files.entry(FILE).toString();
  }

  /** An update that is finished a second time, after a crash, is entered once. */
  public void add(Event event) {
    JsonNode added = Json.tree(event);
    files.exclusively(
        () -> {
          // One more event needs none of the thousand before it bound.
          List<JsonNode> events =
              Json.elements(
                  files.read(FILE, Envelope::fields).orElseGet(Json::object).path("events"));
          if (events.isEmpty() || !events.get(events.size() - 1).equals(added)) {
            events.add(added);
            files.replace(FILE, newest(events, LIMIT), true);
          }
        });
  }

  private static byte[] newest(List<JsonNode> events, int most) {
    int count = Math.min(most, events.size());
    ObjectNode stored = Json.object();
    stored.putArray("events").addAll(events.subList(events.size() - count, events.size()));
    byte[] file = Envelope.seal(stored);
    return file.length <= SIZE_LIMIT || count == 1 ? file : newest(events, count * 3 / 4);
  }
}
