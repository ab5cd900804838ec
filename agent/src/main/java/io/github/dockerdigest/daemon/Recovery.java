package io.github.dockerdigest.daemon;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorInfo;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.state.StateFailure;
import io.github.dockerdigest.sync.Host;
import io.github.dockerdigest.sync.InterruptedUpdates;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends the updates that a dead process left in the journal. A workload may be down meanwhile, so
 * this has a thread of its own, which waits for no registry, and {@code action} does not apply.
 */
final class Recovery implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);
  private static final Duration POLL = Duration.ofSeconds(1);
  private static final Duration FIRST_RETRY = Duration.ofSeconds(5);
  private static final Duration LONGEST_RETRY = Duration.ofMinutes(5);

  /** An interrupted update, and when to try it next. */
  private record Pending(ErrorInfo problem, Duration delay, Deadline retry) {
    static Pending of(AgentException failure, Duration delay) {
      return new Pending(ErrorInfo.of(failure), delay, Deadline.after(delay));
    }
  }

  private final Supplier<Host> hosts;
  private final Map<Reference, Pending> pending = new HashMap<>();

  Recovery(Supplier<Host> hosts) {
    this.hosts = hosts;
  }

  /** What keeps the agent degraded, by image. */
  Map<String, ErrorInfo> problems() {
    Map<String, ErrorInfo> problems = new TreeMap<>();
    refresh().forEach((image, update) -> problems.put(image.toString(), update.problem()));
    return problems;
  }

  @Override
  public void run() {
    while (!Thread.currentThread().isInterrupted()) {
      try {
        refresh().forEach(this::resumeIfDue);
      } catch (EngineUnavailableException notYetStarted) {
        // The status already has the engine as a cause.
      } catch (RuntimeException bug) {
        LOG.error(AgentException.unexpected(bug).getMessage(), bug);
      }
      Deadline.after(POLL).sleep(POLL);
    }
  }

  private void resumeIfDue(Reference image, Pending update) {
    if (!update.retry().passed()) {
      return;
    }
    Host host = hosts.get();
    try {
      host.engine().requireAnswer();
      LOG.info("resuming the interrupted update of {}", image.familiar());
      InterruptedUpdates.resume(host, image);
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException failure) {
      LOG.warn("{}", failure.getMessage());
      Duration doubled = Collections.max(List.of(FIRST_RETRY, update.delay().multipliedBy(2)));
      synchronized (this) {
        pending.put(image, Pending.of(failure, Collections.min(List.of(doubled, LONGEST_RETRY))));
      }
    }
  }

  /** An update stays pending while another thread or process is resuming it. */
  private synchronized Map<Reference, Pending> refresh() {
    Host host = hosts.get();
    try {
      InterruptedUpdates.find(host)
          .forEach((image, error) -> pending.putIfAbsent(image, Pending.of(error, Duration.ZERO)));
      pending.keySet().removeIf(image -> host.state().journal().of(image).isEmpty());
    } catch (StateFailure unreadable) {
      // Each check of the images reports it.
    }
    return Map.copyOf(pending);
  }
}
