package io.github.dockerdigest.daemon;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.reconcile.ImageReport;
import io.github.dockerdigest.state.History;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends each change to the log and the notifier, once. */
final class EventPublisher {
  private static final Set<Event.Action> LOG_ONLY =
      EnumSet.of(Event.Action.TAGGED, Event.Action.REMOVED, Event.Action.UNQUARANTINED);

  private final EventLog log;
  private final Notifier notifier;
  private final Map<Event.Action, Long> counts = new ConcurrentHashMap<>();
  private String revision;
  private @Nullable Event lastPublished;
  private StatusCache.Snapshot published = StatusCache.Snapshot.EMPTY;

  EventPublisher(EventLog log, Notifier notifier, History history) {
    this.log = log;
    this.notifier = notifier;
    this.revision = history.revision();
    this.lastPublished = lastOf(history.events());
  }

  /** The number of events of each kind since the agent started. */
  Map<Event.Action, Long> counts() {
    return Map.copyOf(counts);
  }

  /** Publishes new history events, including the events of Puppet runs and commands. */
  synchronized void publishHistory(History history) {
    String current = history.revision();
    if (current.equals(revision)) {
      return;
    }
    revision = current;
    List<Event> events = history.events();
    int first = lastPublished == null ? 0 : events.lastIndexOf(lastPublished) + 1;
    lastPublished = lastOf(events);
    events.subList(first, events.size()).forEach(this::publish);
  }

  void publishChanges(StatusCache.Snapshot after) {
    StatusCache.Snapshot before = published;
    published = after;
    publishImages(before, after);
    publishCopies(before, after);
    publishProblems(before, after);
  }

  private void publishImages(StatusCache.Snapshot before, StatusCache.Snapshot after) {
    Map<String, ImageReport> earlier = before.reports();
    for (StatusCache.Entry entry : after.entries()) {
      ImageReport now = entry.report();
      ImageReport previous = earlier.get(now.image());
      if (now.error() == null && (previous == null || !summary(previous).equals(summary(now)))) {
        ObjectNode fields = Json.object().put("event", "status").put("image", now.image());
        log.write(
            "info",
            fields.put("status", now.status().toString()),
            now.image() + " is " + now.status() + ": " + now.detail());
      }
    }
  }

  /** Logs each copy that has become current. The copying itself is a history event. */
  private void publishCopies(StatusCache.Snapshot before, StatusCache.Snapshot after) {
    Set<Copy> current = currentCopies(before).collect(Collectors.toSet());
    for (Copy copy : currentCopies(after).filter(copy -> !current.contains(copy)).toList()) {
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

  private static Stream<Copy> currentCopies(StatusCache.Snapshot snapshot) {
    return snapshot.copies().stream()
        .filter(entry -> entry.report().isCurrent())
        .map(CopyStatusCache.Entry::copy);
  }

  private void publishProblems(StatusCache.Snapshot before, StatusCache.Snapshot after) {
    Map<String, ErrorInfo> previous = lastingProblems(before);
    Map<String, ErrorInfo> now = lastingProblems(after);
    List<String> added =
        now.keySet().stream().filter(subject -> !previous.containsKey(subject)).toList();
    if (!added.isEmpty()) {
      ErrorInfo first = requireNonNull(now.get(added.get(0)));
      ObjectNode fields =
          Json.object().put("event", "degraded").put("error_kind", first.kind().toString());
      added.forEach(fields.putArray("subjects")::add);
      String others = added.size() == 1 ? "" : " (and " + (added.size() - 1) + " more)";
      logAndNotify("warning", fields, "degraded: " + first.message() + others);
    } else if (now.isEmpty() && !previous.isEmpty()) {
      logAndNotify(
          "info", Json.object().put("event", "recovered"), "recovered: every check passes again");
    }
  }

  private void publish(Event event) {
    counts.merge(event.action(), 1L, Long::sum);
    ObjectNode fields = Json.object().put("event", event.action().toString());
    fields.setAll(Json.tree(event).<ObjectNode>without(List.of("action", "time", "log_lines")));
    String workloads =
        event.workloads().isEmpty() ? "" : " (" + String.join(", ", event.workloads()) + ")";
    String message =
        event.action().toString().replace('_', ' ')
            + " "
            + event.image().familiar()
            + workloads
            + ": "
            + event.why();
    if (LOG_ONLY.contains(event.action())) {
      log.write("info", fields, message);
    } else {
      logAndNotify(event.action().isFailure() ? "error" : "info", fields, message);
    }
  }

  private void logAndNotify(String level, ObjectNode fields, String message) {
    log.write(level, fields, message);
    notifier.send(
        fields
            .deepCopy()
            .put("time", log.clock().instant().truncatedTo(ChronoUnit.SECONDS).toString()),
        message);
  }

  /** Omits failed health checks: their rollback is already published, as a history event. */
  private static Map<String, ErrorInfo> lastingProblems(StatusCache.Snapshot snapshot) {
    Map<String, ErrorInfo> problems = snapshot.problems();
    problems.values().removeIf(problem -> problem.code() == ErrorCode.UNHEALTHY);
    return problems;
  }

  private static String summary(ImageReport report) {
    return report.status() + " " + report.reason() + " " + report.remoteDigest();
  }

  private static @Nullable Event lastOf(List<Event> events) {
    return events.isEmpty() ? null : events.get(events.size() - 1);
  }
}
