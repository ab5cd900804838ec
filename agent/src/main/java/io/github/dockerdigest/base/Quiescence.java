package io.github.dockerdigest.base;

import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Lets a process that is asked to stop wait for work that must not be cut short. */
public final class Quiescence {
  private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock(true);

  /** Once the process is stopping, this never starts {@code work}, and waits for the exit. */
  public void protect(Runnable work) {
    lock.readLock().lock();
    try {
      work.run();
    } finally {
      lock.readLock().unlock();
    }
  }

  /** Waits for protected work to end, and lets no more begin. The caller then exits. */
  public void await(Deadline deadline) {
    deadline.acquire("the update in hand", lock.writeLock()::tryLock);
  }
}
