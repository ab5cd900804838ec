package io.github.dockerdigest.base;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A time by which work must end, on the monotonic clock. */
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

  /** Zero once the deadline has passed. */
  public Duration remaining() {
    return Duration.ofNanos(Math.max(0, endNanos - System.nanoTime()));
  }

  public boolean passed() {
    return remaining().isZero();
  }

  public Deadline orSooner(Deadline other) {
    return other.endNanos - endNanos < 0 ? other : this;
  }

  /** Sleeps for {@code time}, or until the deadline if that is sooner. */
  public void sleep(Duration time) {
    try {
      TimeUnit.NANOSECONDS.sleep(Math.min(time.toNanos(), remaining().toNanos()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AgentException(ErrorCode.TIMEOUT, "interrupted while waiting", e);
    }
  }

  /** Polls {@code condition}. Returns false if the deadline passes first. */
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
  public interface TimedLock {
    boolean tryAcquire(long time, TimeUnit unit) throws InterruptedException;
  }

  /** Acquires a lock or a permit, or throws at the deadline. {@code what} names it in the error. */
  public void acquire(String what, TimedLock lock) {
    try {
      if (lock.tryAcquire(remaining().toNanos(), TimeUnit.NANOSECONDS)) {
        return;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new AgentException(
        ErrorCode.TIMEOUT, "waited " + this + " for " + what + "; check it, or raise --timeout");
  }

  /** The time that was allowed, such as {@code 30s}, for messages. */
  @Override
  public String toString() {
    return Durations.format(allowed);
  }
}
