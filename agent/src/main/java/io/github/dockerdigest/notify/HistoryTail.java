package io.github.dockerdigest.notify;

import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.state.History;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Returns the events that are added to the {@link History} from now on, like {@code tail -f}. */
public final class HistoryTail {
  private String revision;
  private @Nullable Event last;

  public HistoryTail(History history) {
    this(history.revision(), history.readable());
  }

  /** {@code revision} must be read before {@code events}, or a new event could be missed. */
  HistoryTail(String revision, List<Event> events) {
    this.revision = revision;
    this.last = lastOf(events);
  }

  /** The events since the last call, whichever process added them. */
  public List<Event> next(History history) {
    String current = history.revision();
    if (current.equals(revision)) {
      return List.of();
    }
    revision = current;
    List<Event> events = history.events();
    int first = last == null ? 0 : events.lastIndexOf(last) + 1;
    last = lastOf(events);
    return events.subList(first, events.size());
  }

  private static @Nullable Event lastOf(List<Event> events) {
    return events.isEmpty() ? null : events.get(events.size() - 1);
  }
}
