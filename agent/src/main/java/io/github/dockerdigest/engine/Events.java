package io.github.dockerdigest.engine;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Lines;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The engine's events. See https://docs.docker.com/reference/cli/docker/system/events/ */
final class Events {
  /** Docker keeps only this many past events, and only in memory. */
  private static final int BUFFER_SIZE = 256;

  private static final int LINE_LIMIT = 1 << 20;
  private static final Duration LONGEST_WATCH = Duration.ofMinutes(30);
  private static final List<String> TYPES = List.of("container", "image", "service");
  private static final List<String> WATCHED_ACTIONS =
      List.of(
          "create", "destroy", "rename", "update", "remove", "pull", "load", "tag", "untag",
          "delete");

  private final Api api;
  private final Clock clock;

  Events(Api api, Clock clock) {
    this.clock = clock;
    this.api = api;
  }

  void watch(Runnable changed) {
    String filters = Json.string(Map.of("type", TYPES, "event", WATCHED_ACTIONS));
    api.stream(
        call().query("filters", filters).within(LONGEST_WATCH),
        events -> {
          byte[] discarded = new byte[8192];
          do {
            changed.run();
          } while (events.read(discarded) >= 0);
          return true;
        });
  }

  Instant lastTime() {
    return since(Instant.EPOCH).stream()
        .map(Events::timeOf)
        .reduce(Instant.EPOCH, (first, last) -> last);
  }

  boolean changedSince(Instant last) {
    List<JsonNode> events = since(last);
    // If the event at `last` is gone, the buffer has overflowed or the engine has restarted.
    boolean complete =
        last.equals(Instant.EPOCH)
            ? events.size() < BUFFER_SIZE
            : events.stream().map(Events::timeOf).anyMatch(last::equals);
    return !complete
        || events.stream().anyMatch(event -> !timeOf(event).equals(last) && isChange(event));
  }

  /** {@code container} is an id or a name. The filter also matches the names that begin with it. */
  ContainerEvents of(String container, Instant start) {
    String filters =
        Json.string(Map.of("container", List.of(container), "event", ContainerEvents.ACTIONS));
    return new ContainerEvents(
        since(call().query("filters", filters), start).stream()
            .filter(
                event ->
                    Json.text(event.at("/Actor/ID")).equals(container)
                        || Json.text(event.at("/Actor/Attributes/name")).equals(container))
            .map(
                event ->
                    new ContainerEvents.Event(
                        timeOf(event),
                        Json.text(event.path("Action")),
                        event.at("/Actor/Attributes")))
            .toList());
  }

  private List<JsonNode> since(Instant start) {
    return since(call(), start);
  }

  private List<JsonNode> since(Call call, Instant start) {
    return api.stream(
        call.query("since", timestamp(start)).query("until", timestamp(clock.instant())),
        body -> {
          List<JsonNode> events = new ArrayList<>();
          Lines lines = new Lines(body, LINE_LIMIT);
          for (byte[] line = lines.next();
              line != null && events.size() < BUFFER_SIZE;
              line = lines.next()) {
            events.add(Json.parse(line));
          }
          return events;
        });
  }

  /** Exec events do not count, as every run of a health check produces them. */
  private static boolean isChange(JsonNode event) {
    return TYPES.contains(Json.text(event.path("Type")))
        && !Json.text(event.path("Action")).startsWith("exec_");
  }

  private static Instant timeOf(JsonNode event) {
    return Instant.EPOCH.plusNanos(event.path("timeNano").asLong());
  }

  private static String timestamp(Instant time) {
    return BigDecimal.valueOf(time.getEpochSecond())
        .add(BigDecimal.valueOf(time.getNano(), 9))
        .toPlainString();
  }

  private static Call call() {
    return Call.to("report its events", "GET", "/events");
  }
}
