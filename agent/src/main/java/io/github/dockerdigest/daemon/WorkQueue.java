package io.github.dockerdigest.daemon;

import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.image.Reference;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Collects requests for the resident agent to check its images, from any thread. Repeated requests
 * of one kind are merged.
 */
final class WorkQueue {
  /**
   * What was requested since the last call of {@link #await}.
   *
   * @param reload whether to read the settings again
   * @param engineChanged whether containers or local images may have changed
   * @param pushed the tags to look up in their registries now, as after a webhook
   */
  record Reasons(boolean reload, boolean engineChanged, Set<Reference> pushed) {}

  private final Semaphore signal = new Semaphore(0);
  private final Set<Reference> pushed = new HashSet<>();
  private boolean reload;
  private boolean engineChanged;

  synchronized void reload() {
    reload = true;
    signal.release();
  }

  synchronized void engineChanged() {
    engineChanged = true;
    signal.release();
  }

  synchronized void pushed(Collection<Reference> images) {
    pushed.addAll(images);
    signal.release();
  }

  Reasons await(Deadline deadline) {
    try {
      signal.tryAcquire(deadline.remaining().toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return take();
  }

  private synchronized Reasons take() {
    Reasons reasons = new Reasons(reload, engineChanged, Set.copyOf(pushed));
    signal.drainPermits();
    reload = false;
    engineChanged = false;
    pushed.clear();
    return reasons;
  }
}
