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

/** Reads and adds the events in this host's history that record a copy to one target tag. */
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

  /**
   * The digest that this host last copied to the target. A copy must work without a state
   * directory, so a history that cannot be read counts as empty.
   */
  Optional<Digest> lastCopied() {
    List<Event> events = new ArrayList<>();
    state.ifPossible(() -> events.addAll(state.history().events()));
    return events.stream()
        .filter(each -> each.action() == Event.Action.COPIED && each.image().equals(copy.target()))
        .reduce((earlier, later) -> later)
        .map(Event::to);
  }
}
