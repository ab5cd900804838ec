package io.github.dockerdigest.state;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Named locks between processes, on images, containers and services. A lock is released when its
 * process dies.
 */
public final class Locks {
  private static final Logger LOG = LoggerFactory.getLogger(Locks.class);

  /**
   * A wait is logged only after this time, as another process may take the lock briefly to test it.
   */
  private static final Duration SILENT_WAIT = Duration.ofMillis(500);

  private final StateFiles files;

  Locks(StateFiles files) {
    this.files = files;
  }

  /** Takes the locks in sorted order, so that two callers cannot deadlock. */
  public <T> T holding(Set<String> names, Duration timeout, Supplier<T> work) {
    Deadline deadline = Deadline.after(timeout);
    Deque<Lock> held = new ArrayDeque<>();
    try {
      new TreeSet<>(names).forEach(name -> held.push(take(name, deadline)));
      return work.get();
    } finally {
      held.forEach(Lock::close);
    }
  }

  private Lock take(String name, Deadline deadline) {
    String file = "locks/" + StateFiles.nameFor(name) + ".lock";
    try {
      return files.lock(file, Deadline.after(SILENT_WAIT).orSooner(deadline));
    } catch (AgentException error) {
      if (error.code() != ErrorCode.LOCK_TIMEOUT || deadline.passed()) {
        throw error;
      }
      LOG.info("waiting for another docker-digest run, which is changing {}", name);
      return files.lock(file, deadline);
    }
  }
}
