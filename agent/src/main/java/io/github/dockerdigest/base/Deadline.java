package io.github.dockerdigest.base;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A moment by which work must end, on the monotonic clock. */
public final class Deadline {
  private final Duration allowed;
  private final long endNanos;

  private Deadline(Duration allowed) {
    this.allowed = allowed;
    this.endNanos = System.nanoTime() + allowed.toNanos();
  }

  public static Deadline after(Duration allowed) {
    return new Deadline(allowed);
  }

  /** The time left; zero once it has passed. */
  public Duration remaining() {
    return Duration.ofNanos(Math.max(0, endNanos - System.nanoTime()));
  }

  public boolean passed() {
    return remaining().isZero();
  }

  public Deadline orSooner(Deadline other) {
    return other.endNanos - endNanos < 0 ? other : this;
  }

  /** Sleeps for {@code time}, or until the deadline where that comes first. */
  public void sleep(Duration time) {
    try {
      TimeUnit.NANOSECONDS.sleep(Math.min(time.toNanos(), remaining().toNanos()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AgentException(ErrorKind.TIMEOUT, "interrupted while waiting", e);
    }
  }

  /** Asks {@code condition} again and again. False where the deadline came first. */
  public boolean await(Duration interval, BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      if (passed()) {
        return false;
      }
      sleep(interval);
    }
    return true;
  }

  /** A lock's {@code tryLock} or a semaphore's {@code tryAcquire}. */
  public interface Turn {
    boolean take(long time, TimeUnit unit) throws InterruptedException;
  }

  /** Takes a turn, or fails at the deadline. {@code what} completes "waited for". */
  public void acquire(String what, Turn turn) {
    try {
      if (turn.take(remaining().toNanos(), TimeUnit.NANOSECONDS)) {
        return;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new AgentException(
        ErrorKind.TIMEOUT, "waited " + this + " for " + what + "; check it, or raise --timeout");
  }

  /** The time that was allowed, such as {@code 30s}, for messages. */
  @Override
  public String toString() {
    return Durations.format(allowed);
  }
}
