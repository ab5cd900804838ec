package io.github.dockerdigest.daemon;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.notify.HistoryTail;
import io.github.dockerdigest.notify.Notice;
import io.github.dockerdigest.notify.ResidentNotifier;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.reconcile.ImageReport;
import io.github.dockerdigest.state.History;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Logs the resident agent's history events and status changes, each once, and passes history events
 * and problems to the notifier.
 */
final class EventPublisher {
  /** The commands by which an operator holds or releases an update. */
  private static final Set<Event.Action> CONTROLS =
      Set.of(
          Event.Action.APPROVED,
          Event.Action.FROZEN,
          Event.Action.UNFROZEN,
          Event.Action.UNQUARANTINED);

  private final EventLog log;
  private final ResidentNotifier notifier;
  private final HistoryTail tail;
  private final Map<Event.Action, Long> counts = new ConcurrentHashMap<>();
  private StatusCache.Snapshot published = StatusCache.Snapshot.EMPTY;
  private boolean controlsChanged;

  EventPublisher(EventLog log, ResidentNotifier notifier, History history) {
    this.log = log;
    this.notifier = notifier;
    this.tail = new HistoryTail(history);
  }

  /** The number of events of each kind since the agent started. */
  Map<Event.Action, Long> counts() {
    return Map.copyOf(counts);
  }

  /**
   * Publishes new history events, including the events of Puppet runs and commands. Returns false
   * if some were not sent to the notifier's receivers, because the run that caused them is still in
   * progress and will send them itself.
   */
  synchronized boolean publishHistory(History history) {
    List<Event> events = tail.next(history);
    events.forEach(this::log);
    controlsChanged |= events.stream().map(Event::action).anyMatch(CONTROLS::contains);
    return notifier.announceHistory(events);
  }

  /** Whether one of the {@link #CONTROLS} was used since the last call. */
  synchronized boolean takeControlsChanged() {
    boolean changed = controlsChanged;
    controlsChanged = false;
    return changed;
  }

  /**
   * Publishes what differs from the last snapshot. Images that match {@code changing} are being
   * updated, so they keep their last published report.
   */
  void publishChanges(StatusCache.Snapshot now, Predicate<String> changing) {
    StatusCache.Snapshot before = published;
    List<StatusCache.Entry> entries =
        Stream.concat(
                now.entries().stream().filter(entry -> !changing.test(entry.report().image())),
                before.entries().stream().filter(entry -> changing.test(entry.report().image())))
            .toList();
    StatusCache.Snapshot after =
        new StatusCache.Snapshot(
            entries,
            now.copies(),
            now.interrupted(),
            now.checkFailure(),
            now.engineNeeded(),
            now.checkEndedAt());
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

  private void log(Event event) {
    counts.merge(event.action(), 1L, Long::sum);
    Notice notice = Notice.of(event);
    log.write(event.action().isFailure() ? "error" : "info", notice.fields(), notice.message());
  }

  private void logAndNotify(String level, ObjectNode fields, String message) {
    log.write(level, fields, message);
    notifier.announce(List.of(new Notice(fields, message)));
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
}
