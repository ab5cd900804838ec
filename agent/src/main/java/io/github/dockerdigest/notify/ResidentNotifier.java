package io.github.dockerdigest.notify;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.reconcile.ImageReport;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.state.Outbox;
import io.github.dockerdigest.state.StateFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends the notifications of {@code docker-digest serve}, one for each event. To announce an event
 * is to queue it in the {@link Outbox}. Each {@link Receiver} has a delivery thread, which also
 * sends what other processes could not deliver.
 */
public final class ResidentNotifier {
  private static final Logger LOG = LoggerFactory.getLogger(ResidentNotifier.class);
  private static final Duration POLL = Duration.ofMillis(250);
  private static final Duration ROUND_TIMEOUT = Duration.ofMinutes(5);
  private static final List<Duration> RETRY_DELAYS =
      Stream.of(1, 5, 30, 60, 300).map(Duration::ofSeconds).toList();

  private final Supplier<Notifier> notifiers;
  private final List<Event> keptBack = new ArrayList<>();

  public ResidentNotifier(Supplier<Notifier> notifiers) {
    this.notifiers = notifiers;
  }

  public void start() {
    try {
      Notifier notifier = notifiers.get();
      announceHistory(notifier.missed(notifier.state().history()::readable));
    } catch (StateFailure failure) {
      LOG.warn("notifications may be lost: {}", failure.getMessage());
    }
    Stream.of(Setting.NOTIFY_URL, Setting.NOTIFY_COMMAND)
        .forEach(setting -> Threads.daemon(() -> deliverForEver(setting.name())).start());
  }

  /**
   * Announces new history events. The events of a command or a Puppet run that is still in progress
   * are kept back, because that run sends its own {@link RunSummary}. If it ends without one, a
   * later call announces them. Returns true if no event is kept back.
   */
  public synchronized boolean announceHistory(List<Event> events) {
    keptBack.addAll(events);
    if (!keptBack.isEmpty()) {
      Notifier notifier = notifiers.get();
      Set<String> open =
          keptBack.stream()
              .map(Event::by)
              .distinct()
              .filter(caller -> hasOpenRun(notifier, caller))
              .collect(Collectors.toSet());
      List<Event> due = keptBack.stream().filter(event -> !open.contains(event.by())).toList();
      keptBack.removeAll(due);
      announce(due.stream().map(Notice::of).toList());
    }
    return keptBack.isEmpty();
  }

  public void announce(List<Notice> notices) {
    Notifier notifier = notifiers.get();
    if (notices.stream().noneMatch(notice -> notifier.wants(notice.event()))) {
      return;
    }
    try {
      notifier.announce(() -> notices, null);
    } catch (StateFailure unwritable) {
      // Send without the outbox: the notice may be the one that reports the unwritable state
      // directory.
      Threads.daemon(
              () -> notifier.sendUnstored(notices, null, Deadline.after(Delivery.ATTEMPT_TIMEOUT)))
          .start();
    }
  }

  /**
   * Announces the updates that are available but not deployed.
   *
   * @param confirm takes the repositories that have an unannounced update, checks their images
   *     again, and returns the reports of those that the agent is not going to update
   */
  public void announceAvailable(
      List<ImageReport> reports, Function<Set<Repository>, List<ImageReport>> confirm) {
    Notifier notifier = notifiers.get();
    try {
      List<Notice> waiting = notifier.available(reports);
      if (waiting.isEmpty()) {
        return;
      }
      Outbox.Stored stored = notifier.state().outbox().read();
      Set<Repository> repositories =
          waiting.stream()
              .filter(notice -> notice.isNew(stored))
              .map(notice -> Reference.parse(notice.fields().path("image").asText()).repository())
              .collect(Collectors.toSet());
      if (!repositories.isEmpty()) {
        List<Notice> confirmed = notifier.available(confirm.apply(repositories));
        notifier.announce(() -> confirmed, null);
      }
    } catch (AgentException failure) {
      LOG.debug("the next check announces the waiting updates: {}", failure.getMessage());
    }
  }

  /** Makes a last delivery attempt, at shutdown. Undelivered messages stay in the outbox. */
  public void flush(Deadline deadline) {
    Notifier notifier = notifiers.get();
    Threads.forEach(notifier.receivers(), 2, receiver -> deliver(notifier, receiver, deadline));
  }

  private void deliverForEver(String name) {
    String revision = "";
    int failures = 0;
    Deadline retry = Deadline.after(Duration.ZERO);
    while (!Thread.currentThread().isInterrupted()) {
      Notifier notifier = notifiers.get();
      Optional<Receiver> receiver =
          notifier.receivers().stream().filter(each -> each.name().equals(name)).findFirst();
      String current = notifier.state().outbox().revision();
      if (receiver.isPresent() && (failures == 0 ? !current.equals(revision) : retry.passed())) {
        revision = current;
        if (deliver(notifier, receiver.get(), Deadline.after(ROUND_TIMEOUT))) {
          failures = 0;
        } else {
          retry = Deadline.after(RETRY_DELAYS.get(Math.min(failures++, RETRY_DELAYS.size() - 1)));
        }
      }
      Deadline.after(POLL).sleep(POLL);
    }
  }

  private static boolean deliver(Notifier notifier, Receiver receiver, Deadline deadline) {
    try {
      return new Delivery(notifier.state(), receiver).run(deadline);
    } catch (AgentException failure) {
      LOG.warn("could not deliver notifications: {}", failure.getMessage());
    } catch (RuntimeException bug) {
      LOG.error(AgentException.unexpected(bug).getMessage(), bug);
    }
    return false;
  }

  private static boolean hasOpenRun(Notifier notifier, String caller) {
    try {
      return notifier.state().outbox().hasOpenRun(caller);
    } catch (StateFailure noLocks) {
      return false;
    }
  }
}
