package io.github.dockerdigest.copy;

import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.state.State;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The events for one target in this host's history. */
record CopyHistory(State state, Copy copy) {
  void add(Instant time, String caller, @Nullable Digest before, Digest after, BlobCounts counts) {
    Event event =
        new Event(
            time.truncatedTo(ChronoUnit.MILLIS),
            copy.target(),
            Event.Action.COPIED,
            before,
            after,
            "from %s (%s)".formatted(copy.source().familiar(), counts.describe("sent")),
            List.of(),
            caller);
    state.ifPossible(() -> state.history().add(event));
  }

  Optional<Digest> lastCopied() {
    return events().stream().reduce((earlier, later) -> later).map(Event::to);
  }

  /** Oldest first. A copy needs no state, so a history that cannot be read counts as empty. */
  private List<Event> events() {
    List<Event> events = new ArrayList<>();
    state.ifPossible(() -> events.addAll(state.history().events()));
    return events.stream()
        .filter(each -> each.action() == Event.Action.COPIED && each.image().equals(copy.target()))
        .toList();
  }
}
