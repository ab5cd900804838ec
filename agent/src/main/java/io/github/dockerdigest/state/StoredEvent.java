package io.github.dockerdigest.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Event;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** An {@link Event} on disk. {@code action} is the name that {@code history --json} prints. */
record StoredEvent(
    Instant time,
    Reference image,
    String action,
    @Nullable Digest from,
    @Nullable Digest to,
    String why,
    List<String> workloads,
    String by,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String user,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable List<String> logLines) {
  static StoredEvent of(Event event) {
    return new StoredEvent(
        event.time(),
        event.image(),
        event.action().toString(),
        event.from(),
        event.to(),
        event.why(),
        event.workloads(),
        event.by(),
        event.user(),
        event.logLines());
  }

  Event toEvent() {
    Event.Action parsed = Event.Action.valueOf(action.toUpperCase(Locale.ROOT));
    return new Event(
        time,
        requireNonNull(image),
        parsed,
        from,
        to,
        why,
        List.copyOf(workloads),
        by,
        user,
        requireNonNullElse(logLines, List.of()));
  }
}
