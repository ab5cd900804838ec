package io.github.dockerdigest.daemon;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.state.Event;
import io.github.dockerdigest.state.History;
import io.github.dockerdigest.sync.ImageReport;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells the log and the notifier what has changed. What has stayed the same is never repeated. */
final class EventPublisher {
  private static final Set<Event.Action> MINOR =
      EnumSet.of(Event.Action.TAGGED, Event.Action.REMOVED, Event.Action.UNQUARANTINED);

  private final EventLog log;
  private final Notifier notifier;
  private final Map<Event.Action, Long> counts = new ConcurrentHashMap<>();
  private String revision;
  private List<Event> known;
  private StatusCache.Snapshot announced = StatusCache.Snapshot.BLANK;

  EventPublisher(EventLog log, Notifier notifier, History history) {
    this.log = log;
    this.notifier = notifier;
    this.revision = history.revision();
    this.known = lastOf(history.events());
  }

  /** How many events of each kind there have been since the start. */
  Map<Event.Action, Long> counts() {
    return Map.copyOf(counts);
  }

  /** The history also has what Puppet and the command line did. */
  synchronized void announceHistory(History history) {
    String current = history.revision();
    if (current.equals(revision)) {
      return;
    }
    revision = current;
    List<Event> events = history.events();
    int first = known.isEmpty() ? 0 : events.lastIndexOf(known.get(0)) + 1;
    known = lastOf(events);
    events.subList(first, events.size()).forEach(this::announce);
  }

  void announceChanges(StatusCache.Snapshot after) {
    StatusCache.Snapshot before = announced;
    announced = after;
    announceImages(before, after);
    announceCopies(before, after);
    announceProblems(before, after);
  }

  private void announceImages(StatusCache.Snapshot before, StatusCache.Snapshot after) {
    Map<String, ImageReport> earlier = before.reports();
    for (StatusCache.Entry entry : after.entries()) {
      ImageReport now = entry.report();
      ImageReport was = earlier.get(now.image());
      if (now.error() == null && (was == null || !standing(was).equals(standing(now)))) {
        ObjectNode fields = Json.object().put("event", "status").put("image", now.image());
        log.write(
            "info",
            fields.put("status", now.status().toString()),
            now.image() + " is " + now.status() + ": " + now.detail());
      }
    }
  }

  /** A copy that was made is in the history. This says that one is sound for the first time. */
  private void announceCopies(StatusCache.Snapshot before, StatusCache.Snapshot after) {
    Set<Copy> sound = soundCopies(before).collect(Collectors.toSet());
    for (Copy copy : soundCopies(after).filter(copy -> !sound.contains(copy)).toList()) {
      log.write(
          "info",
          Json.object()
              .put("event", "status")
              .put("image", copy.target().toString())
              .put("source", copy.source().toString())
              .put("status", Status.CURRENT.toString()),
          copy.target() + " is current: a copy of " + copy.source());
    }
  }

  private static Stream<Copy> soundCopies(StatusCache.Snapshot snapshot) {
    return snapshot.copies().stream()
        .filter(entry -> entry.report().isCurrent())
        .map(CopyStatusCache.Entry::copy);
  }

  private void announceProblems(StatusCache.Snapshot before, StatusCache.Snapshot after) {
    Map<String, ErrorInfo> was = lasting(before);
    Map<String, ErrorInfo> now = lasting(after);
    List<String> fresh =
        now.keySet().stream().filter(subject -> !was.containsKey(subject)).toList();
    if (!fresh.isEmpty()) {
      ErrorInfo first = requireNonNull(now.get(fresh.get(0)));
      ObjectNode fields =
          Json.object().put("event", "degraded").put("error_kind", first.kind().toString());
      fresh.forEach(fields.putArray("subjects")::add);
      String others = fresh.size() == 1 ? "" : " (and " + (fresh.size() - 1) + " more)";
      tell("warning", fields, "degraded: " + first.message() + others);
    } else if (now.isEmpty() && !was.isEmpty()) {
      tell("info", Json.object().put("event", "recovered"), "recovered: every check passes again");
    }
  }

  private void announce(Event event) {
    counts.merge(event.action(), 1L, Long::sum);
    ObjectNode fields = Json.object().put("event", event.action().toString());
    fields.setAll(Json.tree(event).<ObjectNode>without(List.of("action", "time")));
    String workloads =
        event.workloads().isEmpty() ? "" : " (" + String.join(", ", event.workloads()) + ")";
    String message =
        event.action().toString().replace('_', ' ')
            + " "
            + event.image().familiar()
            + workloads
            + ": "
            + event.why();
    if (MINOR.contains(event.action())) {
      log.write("info", fields, message);
    } else {
      tell(event.action().isSetback() ? "error" : "info", fields, message);
    }
  }

  private void tell(String level, ObjectNode fields, String message) {
    log.write(level, fields, message);
    notifier.send(
        fields
            .deepCopy()
            .put("time", log.clock().instant().truncatedTo(ChronoUnit.SECONDS).toString()),
        message);
  }

  /** A rollback is announced as itself, and not again as a degradation that ends a round later. */
  private static Map<String, ErrorInfo> lasting(StatusCache.Snapshot snapshot) {
    Map<String, ErrorInfo> problems = snapshot.problems();
    problems.values().removeIf(problem -> problem.kind() == ErrorKind.UNHEALTHY);
    return problems;
  }

  private static String standing(ImageReport report) {
    return report.status() + " " + report.reason() + " " + report.remoteDigest();
  }

  private static List<Event> lastOf(List<Event> events) {
    return List.copyOf(events.subList(Math.max(0, events.size() - 1), events.size()));
  }
}
