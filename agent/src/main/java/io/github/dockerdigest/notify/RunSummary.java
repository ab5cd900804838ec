package io.github.dockerdigest.notify;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.plan.Event;
import io.github.dockerdigest.reconcile.ImageReport;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.state.Outbox;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.state.StateFailure;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Collects the events of one command or Puppet run, and sends them as one notification. Nothing is
 * sent before the run ends, so a slow {@link Receiver} cannot delay an update. No method throws.
 */
public final class RunSummary implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RunSummary.class);

  /**
   * The Puppet module kills an agent that has not exited five seconds after the end of its input.
   */
  private static final Duration END_TIMEOUT = Duration.ofSeconds(4);

  /** Leaves 300 ms to kill a {@code notify-command} that hangs, and to store the result. */
  private static final Duration SEND_TIMEOUT = END_TIMEOUT.minusMillis(300);

  private static final Duration REPORTS_TIMEOUT = Duration.ofMillis(1500);
  private static final Duration POLL = Duration.ofMillis(5);

  private final Supplier<Notifier> notifiers;
  private final Caller caller;
  private final AtomicReference<Outbox.@Nullable Held> runLock = new AtomicReference<>();
  private @Nullable HistoryTail history;
  private List<Event> missed = List.of();

  public RunSummary(Supplier<Notifier> notifiers, Caller caller) {
    this.notifiers = notifiers;
    this.caller = caller;
  }

  /**
   * Starts collecting events, if a receiver is configured. Other processes then do not announce
   * this run's events. Call this before each change, because Puppet may configure a receiver during
   * its run.
   */
  public void begin() {
    if (history == null) {
      quietly(
          () -> {
            Notifier notifier = notifiers.get();
            if (!notifier.receivers().isEmpty()) {
              String revision = notifier.state().history().revision();
              List<Event> earlier = notifier.state().history().readable();
              history = new HistoryTail(revision, earlier);
              notifier.state().outbox().openRun(caller.toString()).ifPresent(runLock::set);
              missed = notifier.missed(() -> earlier);
            }
          });
    }
  }

  /**
   * Sends the summary, after what earlier runs could not deliver.
   *
   * @param reporter passes the final report of each image to its argument; it is called only if a
   *     receiver is configured
   */
  public void send(Consumer<Consumer<ImageReport>> reporter) {
    HistoryTail tail = history;
    if (tail == null) {
      return;
    }
    Deadline sending = Deadline.after(SEND_TIMEOUT);
    within(
        END_TIMEOUT,
        () -> {
          List<ImageReport> reports = new CopyOnWriteArrayList<>();
          within(REPORTS_TIMEOUT, () -> reporter.accept(reports::add));
          Notifier notifier = notifiers.get();
          State state = notifier.state();
          announce(notifier, tail.next(state.history()), List.copyOf(reports), sending);
          Threads.forEach(notifier.receivers(), 2, each -> new Delivery(state, each).run(sending));
        });
  }

  /** Releases the lock that tells other processes that this run is in progress. Sends nothing. */
  @Override
  public void close() {
    Optional.ofNullable(runLock.getAndSet(null)).ifPresent(Outbox.Held::close);
  }

  private void announce(
      Notifier notifier, List<Event> events, List<ImageReport> reports, Deadline deadline) {
    List<Notice> available = notifier.available(reports);
    if (missed.isEmpty() && events.isEmpty() && available.isEmpty()) {
      return;
    }
    Outbox outbox = notifier.state().outbox();
    try {
      notifier.announce(
          () -> {
            close();
            return Stream.concat(
                    Stream.concat(missed.stream(), events.stream())
                        .filter(event -> isOwn(event, reports) || !outbox.hasOpenRun(event.by()))
                        .map(Notice::of),
                    available.stream())
                .toList();
          },
          caller);
    } catch (StateFailure unwritable) {
      // Leave out the available updates. They cannot be recorded as sent, so every later run would
      // send them again.
      notifier.sendUnstored(
          events.stream().filter(event -> isOwn(event, reports)).map(Notice::of).toList(),
          caller,
          deadline);
      throw unwritable;
    }
  }

  /**
   * Whether this run caused the event. The history records only the kind of caller, and several
   * commands can run at once, so a command also compares the image.
   */
  private boolean isOwn(Event event, List<ImageReport> reports) {
    return event.by().equals(caller.toString())
        && (caller == Caller.PUPPET
            || reports.stream()
                .filter(report -> report.error() != null || !report.changes().isEmpty())
                .anyMatch(report -> report.image().equals(event.image().toString())));
  }

  private static void within(Duration timeout, Runnable work) {
    Thread thread = Threads.daemon(() -> quietly(work));
    thread.start();
    Deadline.after(timeout).await(POLL, () -> !thread.isAlive());
  }

  private static void quietly(Runnable work) {
    try {
      work.run();
    } catch (StateFailure failure) {
      LOG.warn("notifications may be lost: {}", failure.getMessage());
    } catch (AgentException reportedByTheRun) {
      LOG.debug("could not prepare a notification: {}", reportedByTheRun.getMessage());
    } catch (RuntimeException bug) {
      LOG.error(AgentException.unexpected(bug).getMessage(), bug);
    }
  }
}
