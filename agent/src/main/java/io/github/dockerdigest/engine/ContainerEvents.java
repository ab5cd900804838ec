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

  /** An exit within this time of any signal counts as caused by that signal. */
  private static final Duration SIGNAL_WINDOW = Duration.ofSeconds(1);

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
          boolean stopped = run.stream().anyMatch(other -> caused(other, event));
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

  /** Whether {@code signal} caused the exit. The engine can log a quick exit before its signal. */
  private static boolean caused(Event signal, Event exit) {
    boolean atOnce =
        Duration.between(signal.time(), exit.time()).abs().compareTo(SIGNAL_WINDOW) < 0;
    return signal.action().equals("kill")
        && (atOnce || (signal.asksToStop() && signal.time().isBefore(exit.time())));
  }

  /** The events, split at each start of the container. */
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
