package io.github.dockerdigest.daemon;

import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.image.Reference;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Collects reasons for a round, from any thread. Many of one kind count as one. */
final class WorkQueue {
  record Reasons(boolean reload, boolean engineChanged, Set<Reference> pushed) {}

  private final Semaphore bell = new Semaphore(0);
  private final Set<Reference> pushed = new HashSet<>();
  private boolean reload;
  private boolean engineChanged;

  synchronized void reload() {
    reload = true;
    bell.release();
  }

  synchronized void engineChanged() {
    engineChanged = true;
    bell.release();
  }

  synchronized void pushed(Collection<Reference> images) {
    pushed.addAll(images);
    bell.release();
  }

  Reasons await(Deadline deadline) {
    try {
      bell.tryAcquire(deadline.remaining().toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return take();
  }

  private synchronized Reasons take() {
    Reasons reasons = new Reasons(reload, engineChanged, Set.copyOf(pushed));
    bell.drainPermits();
    reload = false;
    engineChanged = false;
    pushed.clear();
    return reasons;
  }
}
