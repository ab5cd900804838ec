package io.github.dockerdigest.notify;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.reconcile.ImageReport;
import io.github.dockerdigest.registry.WebClient;
import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.settings.Settings;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.state.Outbox;
import io.github.dockerdigest.state.State;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Queues notifications in the {@link Outbox}, using the settings as they were at construction. To
 * announce an event is to queue it. All processes share the outbox, so only the first one to see an
 * event announces it.
 */
public final class Notifier {
  private static final Logger LOG = LoggerFactory.getLogger(Notifier.class);
  private static final int MESSAGE_LIMIT = 100;
  private static final Set<String> OFF_BY_DEFAULT =
      Stream.of(
              Event.Action.TAGGED,
              Event.Action.REMOVED,
              Event.Action.UNQUARANTINED,
              Event.Action.APPROVED,
              Event.Action.FROZEN,
              Event.Action.UNFROZEN)
          .map(Event.Action::toString)
          .collect(Collectors.toSet());

  private final State state;
  private final List<String> selectedEvents;
  private final List<Receiver> receivers = new ArrayList<>();

  /** Requests to {@code notify-url} use the proxies and root certificates of {@code resolver}. */
  public static Notifier of(Settings settings, Resolver resolver, Environment environment) {
    return new Notifier(
        settings, resolver.state(), () -> resolver.remote().registries().get().web(), environment);
  }

  Notifier(Settings settings, State state, Supplier<WebClient> client, Environment environment) {
    this.state = state;
    this.selectedEvents =
        settings.all(Setting.NOTIFY_EVENTS).stream().flatMap(List::stream).toList();
    settings
        .find(Setting.NOTIFY_URL)
        .ifPresent(url -> receivers.add(new Receiver.Url(url, client)));
    List<String> command = settings.all(Setting.NOTIFY_COMMAND);
    if (!command.isEmpty()) {
      receivers.add(new Receiver.Program(command, environment));
    }
  }

  State state() {
    return state;
  }

  List<Receiver> receivers() {
    return receivers;
  }

  boolean wants(String event) {
    return !receivers.isEmpty()
        && (selectedEvents.isEmpty()
            ? !OFF_BY_DEFAULT.contains(event)
            : selectedEvents.contains(event));
  }

  /**
   * The recent events in {@code history} that no process has announced, for example because it was
   * killed. The first call on a host returns none, so that turning notifications on does not send
   * old events.
   */
  List<Event> missed(Supplier<List<Event>> history) {
    if (receivers.isEmpty()) {
      return List.of();
    }
    Instant now = state.clock().instant();
    Outbox.Stored stored = state.outbox().read();
    Instant since = stored.since();
    if (since == null) {
      state.outbox().update(before -> before.withSince(now.truncatedTo(ChronoUnit.MILLIS)));
      return List.of();
    }
    Instant earliest = Collections.max(List.of(since, now.minus(Delivery.AGE_LIMIT)));
    return history.get().stream()
        .filter(event -> !event.time().isBefore(earliest) && wants(event.action().toString()))
        .filter(event -> Notice.of(event).isNew(stored))
        .toList();
  }

  /** A notice for each image whose update is available and has not started. */
  List<Notice> available(List<ImageReport> reports) {
    return reports.stream()
        .filter(report -> wants(Notice.AVAILABLE))
        .flatMap(
            report ->
                Notice.available(report)
                    .filter(any -> report.reference().filter(state.journal()::has).isEmpty())
                    .stream())
        .toList();
  }

  /**
   * Queues the notices that the settings select and that were not announced before. Throws if the
   * outbox cannot be written.
   *
   * @param notices called with the outbox locked
   * @param run the kind of run to send one summary for; null to send each notice separately
   */
  void announce(Supplier<List<Notice>> notices, @Nullable Caller run) {
    state
        .outbox()
        .update(
            before -> {
              List<Notice> wanted =
                  notices.get().stream().filter(each -> wants(each.event())).distinct().toList();
              List<Notice> fresh = wanted.stream().filter(each -> each.isNew(before)).toList();
              if (fresh.isEmpty()) {
                return before;
              }
              List<Outbox.Message> all = new ArrayList<>(before.messages());
              all.addAll(messages(fresh, run));
              int excess = Math.max(0, all.size() - MESSAGE_LIMIT);
              if (excess > 0) {
                LOG.warn("dropping {} old notifications: {} are queued", excess, MESSAGE_LIMIT);
              }
              return before
                  .withAnnounced(wanted.stream().flatMap(each -> each.keys().stream()).toList())
                  .withMessages(all.subList(excess, all.size()));
            });
  }

  /** Sends notices directly, if the outbox cannot be written. Each receiver gets one attempt. */
  void sendUnstored(List<Notice> notices, @Nullable Caller run, Deadline deadline) {
    List<JsonNode> bodies =
        bodies(notices.stream().filter(each -> wants(each.event())).toList(), run);
    Threads.forEach(
        receivers,
        2,
        receiver ->
            bodies.forEach(
                body ->
                    receiver
                        .send(body, deadline)
                        .ifPresent(failure -> Delivery.warn(receiver, failure, true))));
  }

  private List<Outbox.Message> messages(List<Notice> notices, @Nullable Caller run) {
    Instant now = state.clock().instant();
    List<Outbox.Message> messages = new ArrayList<>();
    for (JsonNode body : bodies(notices, run)) {
      for (Receiver receiver : receivers) {
        messages.add(
            new Outbox.Message(UUID.randomUUID().toString(), receiver.name(), now, 0, body));
      }
    }
    return messages;
  }

  private List<JsonNode> bodies(List<Notice> notices, @Nullable Caller run) {
    Payloads payloads = Payloads.at(state.clock().instant());
    return run == null || notices.isEmpty()
        ? notices.stream().<JsonNode>map(payloads::of).toList()
        : List.of(payloads.summary(notices, run));
  }
}
