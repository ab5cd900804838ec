package io.github.dockerdigest.state;

import java.util.ArrayList;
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
    files.exclusively(
        () -> {
          List<Event> events = new ArrayList<>(events());
          if (events.isEmpty() || !events.get(events.size() - 1).equals(event)) {
            events.add(event);
            files.replace(FILE, newest(events, LIMIT), true);
          }
        });
  }

  private static byte[] newest(List<Event> events, int most) {
    int count = Math.min(most, events.size());
    byte[] file = Envelope.seal(new Stored(events.subList(events.size() - count, events.size())));
    return file.length <= SIZE_LIMIT || count == 1 ? file : newest(events, count * 3 / 4);
  }
}
