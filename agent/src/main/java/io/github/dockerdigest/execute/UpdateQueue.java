package io.github.dockerdigest.execute;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Decides which of this process's updates run at the same time: those that share no lock, up to a
 * limit. An update waits here, and not at its locks, so that it blocks no other process meanwhile.
 */
public final class UpdateQueue {
  private final List<Slot> waiting = new ArrayList<>();
  private final List<Slot> running = new ArrayList<>();

  /** One update's place in the queue, until it is closed. */
  public final class Slot implements AutoCloseable {
    private final Set<String> locks;
    private final boolean restarts;
    private final boolean exclusive;
    private boolean overlapped;

    private Slot(Set<String> locks, boolean restarts, boolean exclusive) {
      this.locks = locks;
      this.restarts = restarts;
      this.exclusive = exclusive && restarts;
    }

    /** Whether no other update has restarted workloads since this one started. */
    boolean ranAlone() {
      synchronized (UpdateQueue.this) {
        return !overlapped;
      }
    }

    @Override
    public void close() {
      synchronized (UpdateQueue.this) {
        running.remove(this);
        UpdateQueue.this.notifyAll();
      }
    }
  }

  /**
   * Waits until the update may start. The wait ends because each running update has deadlines.
   *
   * @param restarts whether the update restarts any workload
   * @param exclusive whether no other update may run at the same time
   */
  synchronized Slot enter(Set<String> locks, boolean restarts, boolean exclusive, int limit) {
    Slot slot = new Slot(locks, restarts, exclusive);
    waiting.add(slot);
    try {
      while (!mayStart(slot, limit)) {
        wait();
      }
      return start(slot);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AgentException(
          ErrorCode.UPDATE_INTERRUPTED, "interrupted while waiting for other updates", e);
    } finally {
      waiting.remove(slot);
      notifyAll();
    }
  }

  /** For an interrupted update, whose workloads may be down and must not wait. */
  synchronized Slot enterNow(Set<String> locks) {
    return start(new Slot(locks, true, false));
  }

  private boolean mayStart(Slot slot, int limit) {
    return running.size() < limit
        && Stream.concat(
                running.stream(), waiting.stream().takeWhile(earlier -> !earlier.equals(slot)))
            .noneMatch(
                other ->
                    slot.exclusive
                        || other.exclusive
                        || !Collections.disjoint(slot.locks, other.locks));
  }

  private Slot start(Slot slot) {
    for (Slot other : running) {
      if (slot.restarts && other.restarts) {
        slot.overlapped = true;
        other.overlapped = true;
      }
    }
    running.add(slot);
    return slot;
  }
}
