package io.github.dockerdigest.state;

import java.io.File;
import java.util.ArrayList;
import java.util.List;

/** What changed, when and why: the newest thousand events. */
public final class History {
  private static final String FILE = "history.json";
  private static final int LIMIT = 1000;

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
    File file = files.path(FILE).toFile();
    return file.lastModified() + " " + file.length();
  }

  /** An update that is finished a second time, after a crash, is entered once. */
  public void add(Event event) {
    files.exclusively(
        () -> {
          List<Event> events = new ArrayList<>(events());
          if (events.isEmpty() || !events.get(events.size() - 1).equals(event)) {
            events.add(event);
            int size = events.size();
            files.write(FILE, new Stored(events.subList(Math.max(0, size - LIMIT), size)));
          }
        });
  }
}
