package io.github.dockerdigest.daemon;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Deployment;
import io.github.dockerdigest.reconcile.Monitor;
import io.github.dockerdigest.reconcile.Reconciler;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.Unhealthy;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rolls back containers and services that fail during probation (the time after an update), and
 * starts those that an update left stopped. It covers the updates of every process, sends no
 * registry request, and runs whatever the {@code action} setting is.
 */
final class ProbationLoop implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(ProbationLoop.class);
  private static final Duration SCAN = Duration.ofSeconds(1);
  private static final Duration POLL = Duration.ofSeconds(2);
  private static final Duration LONGEST_DELAY = Duration.ofMinutes(5);

  private final Supplier<State> states;
  private final Supplier<Reconciler> reconcilers;
  private final Supplier<List<Reference>> watched;
  private final Runnable onChange;
  private final Map<Reference, Thread> watchers = new HashMap<>();
  private String revision = "";

  ProbationLoop(
      Supplier<State> states,
      Supplier<Reconciler> reconcilers,
      Supplier<List<Reference>> watched,
      Runnable onChange) {
    this.states = states;
    this.reconcilers = reconcilers;
    this.watched = watched;
    this.onChange = onChange;
  }

  @Override
  public void run() {
    while (!Thread.currentThread().isInterrupted()) {
      try {
        startWatchers();
      } catch (AgentException unavailable) {
        // Each check of the images reports this error.
      }
      Deadline.after(SCAN).sleep(SCAN);
    }
  }

  /**
   * Reads the image records only if the history has changed, as it does with every update, or a
   * watcher has ended.
   */
  private void startWatchers() {
    String current = states.get().history().revision();
    boolean watcherEnded = watchers.values().removeIf(thread -> !thread.isAlive());
    if (watcherEnded || !current.equals(revision)) {
      for (Reference image : watched.get()) {
        watchers.computeIfAbsent(image, this::startWatcher);
      }
      revision = current;
    }
  }

  private Thread startWatcher(Reference image) {
    Thread thread = Threads.daemon(() -> watch(image));
    thread.start();
    return thread;
  }

  private void watch(Reference image) {
    Watcher watcher = new Watcher(image);
    while (true) {
      try {
        if (!watcher.poll()) {
          return;
        }
      } catch (AgentException unavailable) {
        LOG.debug("could not watch {}: {}", image.familiar(), unavailable.getMessage());
      } catch (RuntimeException bug) {
        LOG.error(AgentException.unexpected(bug).getMessage(), bug);
      }
      Deadline.after(POLL).sleep(POLL);
    }
  }

  /**
   * Watches one image. While its workloads run the same content, the delay between attempts to
   * repair them doubles.
   */
  private final class Watcher {
    private final Reference image;
    private List<Optional<Digest>> content = List.of();
    private Duration delay = POLL;
    private Deadline nextAttempt = Deadline.after(Duration.ZERO);
    private boolean wasFailing;

    Watcher(Reference image) {
      this.image = image;
    }

    /** False once nothing is left to watch. */
    boolean poll() {
      Monitor monitor = reconcilers.get().monitor();
      boolean failing = monitor.hasFailingWorkload(image, Caller.RESIDENT);
      Deployment last = states.get().images().get(image).deployed().last();
      List<Optional<Digest>> running =
          last.workloads().stream().map(each -> Optional.ofNullable(each.content())).toList();
      boolean updated = !running.equals(content);
      if (updated) {
        content = running;
        delay = POLL;
        nextAttempt = Deadline.after(Duration.ZERO);
      }
      if (updated || failing != wasFailing || !last.isWatched()) {
        onChange.run();
      }
      wasFailing = failing;
      if (failing && nextAttempt.passed()) {
        act(monitor);
      }
      return last.isWatched();
    }

    private void act(Monitor monitor) {
      AgentException error = monitor.act(image, Caller.RESIDENT).error();
      // A failed probation is logged as a history event.
      if (error != null && !(error instanceof Unhealthy)) {
        LOG.warn("{}", error.getMessage());
      }
      nextAttempt = Deadline.after(delay);
      delay = Collections.min(List.of(delay.multipliedBy(2), LONGEST_DELAY));
      onChange.run();
    }
  }
}
