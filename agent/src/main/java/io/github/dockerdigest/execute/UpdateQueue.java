package io.github.dockerdigest.execute;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.plan.Update;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * Decides which of this process's updates run at the same time: those that share no lock, up to a
 * limit. An update waits here, and not at its locks, so that it blocks no other process meanwhile.
 */
public final class UpdateQueue {
  private static final Duration LOG_AFTER = Duration.ofSeconds(10);
  private final List<Slot> waiting = new ArrayList<>();
  private final List<Slot> running = new ArrayList<>();

  /** One update's place in the queue, until it is closed. */
  public final class Slot implements AutoCloseable {
    private final String name;
    private final Set<String> locks;
    private final boolean restarts;
    private final boolean exclusive;
    private final boolean rollback;
    private boolean overlapped;

    private Slot(Update update, boolean exclusive) {
      this.name = update.name();
      this.locks = update.locks();
      this.restarts = !update.workloads().isEmpty();
      this.exclusive = exclusive && restarts;
      this.rollback = update.isRollback();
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
   * @param exclusive whether no other update may restart workloads at the same time
   */
  synchronized Slot enter(Update update, boolean exclusive, int limit) {
    Slot slot = new Slot(update, exclusive);
    waiting.add(slot);
    try {
      Deadline logAt = Deadline.after(LOG_AFTER);
      while (!mayStart(slot, limit) && !logAt.passed()) {
        TimeUnit.NANOSECONDS.timedWait(this, logAt.remaining().toNanos());
      }
      if (!mayStart(slot, limit)) {
        LoggerFactory.getLogger(UpdateQueue.class)
            .info(
                "the update of {} is waiting for that of {}",
                slot.name,
                String.join(", ", running.stream().map(other -> other.name).toList()));
      }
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
  synchronized Slot enterNow(Update update) {
    return start(new Slot(update, false));
  }

  /** A rollback waits only for its own locks, as its workloads may be down. */
  private boolean mayStart(Slot slot, int limit) {
    if (slot.rollback) {
      return running.stream().allMatch(other -> Collections.disjoint(slot.locks, other.locks));
    }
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
