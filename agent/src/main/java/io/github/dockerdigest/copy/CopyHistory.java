package io.github.dockerdigest.copy;

import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.state.Event;
import io.github.dockerdigest.sync.Host;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One target's entries in this host's history, which {@code history} and notifications show. */
record CopyHistory(Host host, Copy copy) {
  void add(@Nullable Digest before, Digest after, BlobCounts counts) {
    Event event =
        new Event(
            host.clock().instant().truncatedTo(ChronoUnit.MILLIS),
            copy.target(),
            Event.Action.COPIED,
            before,
            after,
            "from %s (%s)".formatted(copy.source().familiar(), counts.describe("sent")),
            List.of(),
            host.door());
    host.state().ifPossible(() -> host.state().history().add(event));
  }

  Optional<Digest> lastCopied() {
    return events().stream().reduce((earlier, later) -> later).map(Event::to);
  }

  /** Oldest first. A copy needs no state, so a history that cannot be read counts as empty. */
  private List<Event> events() {
    List<Event> events = new ArrayList<>();
    host.state().ifPossible(() -> events.addAll(host.state().history().events()));
    return events.stream()
        .filter(each -> each.action() == Event.Action.COPIED && each.image().equals(copy.target()))
        .toList();
  }
}
