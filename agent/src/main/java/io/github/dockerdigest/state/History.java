package io.github.dockerdigest.state;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import java.util.ArrayList;
import java.util.List;

/** What changed, when and why: the newest thousand events. */
public final class History {
  private static final String FILE = "history.json";
  private static final int LIMIT = 1000;
  private static final int SIZE_LIMIT = 2 << 20;

  record Stored(List<Event> events) {}

  /** The same file. Adding one event need not bind the thousand before it. */
  record Unbound(List<JsonNode> events) {}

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
          List<JsonNode> events =
              new ArrayList<>(
                  files.read(FILE, Unbound.class).map(Unbound::events).orElse(List.of()));
          if (events.isEmpty() || !events.get(events.size() - 1).equals(added)) {
            events.add(added);
            files.replace(FILE, newest(events, LIMIT), true);
          }
        });
  }

  private static byte[] newest(List<JsonNode> events, int most) {
    int count = Math.min(most, events.size());
    byte[] file = Envelope.seal(new Unbound(events.subList(events.size() - count, events.size())));
    return file.length <= SIZE_LIMIT || count == 1 ? file : newest(events, count * 3 / 4);
  }
}
