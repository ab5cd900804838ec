package io.github.dockerdigest.engine;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.inventory.Exit;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The starts and stops of a container, oldest first, as far as the engine still has them. */
public record ContainerEvents(List<Event> events) {
  static final List<String> ACTIONS = List.of("start", "kill", "oom", "die", "destroy");

  /** HUP, USR1 and USR2, which ask a program to reload. */
  private static final Set<String> RELOAD_SIGNALS = Set.of("1", "10", "12");

  /** An exit this soon after a signal is its result, whatever the signal was. */
  private static final Duration AT_ONCE = Duration.ofSeconds(1);

  /** One line of {@code docker events}. */
  public record Event(Instant time, String action, JsonNode attributes) {
    private boolean asksToStop() {
      return action.equals("kill")
          && !RELOAD_SIGNALS.contains(Json.text(attributes.path("signal")));
    }
  }

  public List<Exit> exits() {
    List<Exit> exits = new ArrayList<>();
    for (List<Event> run : runs()) {
      for (Event event : run) {
        if (event.action().equals("oom")) {
          exits.add(Exit.outOfMemory(event.time()));
        } else if (event.action().equals("die")) {
          boolean stopped = run.stream().anyMatch(other -> explains(other, event));
          exits.add(Exit.of(event.time(), event.attributes().path("exitCode").asInt(), stopped));
        }
      }
    }
    return exits;
  }

  /** Whether someone has asked the container to stop since it last started. */
  public boolean isStopping() {
    List<List<Event>> runs = runs();
    return runs.get(runs.size() - 1).stream().anyMatch(Event::asksToStop);
  }

  public Optional<Instant> removedAt() {
    return events.stream()
        .filter(event -> event.action().equals("destroy"))
        .map(Event::time)
        .reduce((older, newer) -> newer);
  }

  /** A quick exit can be logged before its signal. */
  private static boolean explains(Event cause, Event exit) {
    boolean atOnce = Duration.between(cause.time(), exit.time()).abs().compareTo(AT_ONCE) < 0;
    return cause.action().equals("kill")
        && (atOnce || (cause.asksToStop() && cause.time().isBefore(exit.time())));
  }

  /** The events from one start to the next. */
  private List<List<Event>> runs() {
    List<List<Event>> runs = new ArrayList<>(List.of(new ArrayList<>()));
    for (Event event : events) {
      if (event.action().equals("start")) {
        runs.add(new ArrayList<>());
      }
      runs.get(runs.size() - 1).add(event);
    }
    return runs;
  }
}
