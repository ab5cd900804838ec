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
 * Puts events in the outbox, for the settings of one moment. Every process shares the outbox, so
 * whichever comes first announces an event, and no other does.
 */
public final class Notifier {
  private static final Logger LOG = LoggerFactory.getLogger(Notifier.class);
  private static final int MESSAGE_LIMIT = 100;
  private static final Set<String> ONLY_IF_CHOSEN =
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
  private final List<String> chosen;
  private final List<Receiver> receivers = new ArrayList<>();

  /** A URL is reached with the proxies and root certificates of {@code resolver}. */
  public static Notifier of(Settings settings, Resolver resolver, Environment environment) {
    return new Notifier(
        settings, resolver.state(), () -> resolver.remote().registries().get().web(), environment);
  }

  Notifier(Settings settings, State state, Supplier<WebClient> client, Environment environment) {
    this.state = state;
    this.chosen = settings.all(Setting.NOTIFY_EVENTS).stream().flatMap(List::stream).toList();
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
        && (chosen.isEmpty() ? !ONLY_IF_CHOSEN.contains(event) : chosen.contains(event));
  }

  /**
   * The recent events that nothing has announced, as after a kill. The first call finds none, so
   * that turning notifications on does not send the history.
   */
  List<Event> missed() {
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
    return state.history().readable().stream()
        .filter(event -> !event.time().isBefore(earliest) && wants(event.action().toString()))
        .filter(event -> Notice.of(event).isNew(stored))
        .toList();
  }

  /** The updates that wait. One that has begun does not. */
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
   * Stores the notices that are wanted and new: as the summary of {@code run}, or one by one if
   * that is null. {@code notices} is called with the outbox locked. Throws if it cannot be written.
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

  /** For notices that the outbox cannot store: one attempt at each receiver. */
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
