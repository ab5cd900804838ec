package io.github.dockerdigest.base;

import java.time.Duration;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Delays the exit of the process until work that must not be interrupted has finished. */
public final class ShutdownGuard {
  /** The systemd unit's {@code TimeoutStopSec} is just above this. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(30);

  private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock(true);
  private volatile boolean stopping;

  /**
   * Runs {@code work} to its end, even if the JVM gets INT, TERM or HUP meanwhile. Throws without
   * starting it if the process is already stopping.
   *
   * @param what names the work in the log, such as "the update of nginx:1.27"
   */
  public void protect(String what, Runnable work) {
    Logger log = LoggerFactory.getLogger(ShutdownGuard.class);
    Thread hook =
        new Thread(
            () -> {
              log.warn("interrupted: finishing or undoing {} before exiting", what);
              await();
            });
    lock.readLock().lock();
    if (stopping || !changeHooks(runtime -> runtime.addShutdownHook(hook))) {
      lock.readLock().unlock();
      throw new AgentException(
          ErrorCode.UPDATE_INTERRUPTED, "did not start " + what + ", as the process is stopping");
    }
    String outcome = "finished " + what;
    try {
      work.run();
    } catch (AgentException failure) {
      outcome = what + " failed: " + failure.getMessage();
      throw failure;
    } finally {
      if (!changeHooks(runtime -> runtime.removeShutdownHook(hook))) {
        // The JVM halts before the caller can print its report.
        log.warn("{}", outcome);
      }
      lock.readLock().unlock();
    }
  }

  /** Waits for protected work to end, and lets no more begin. The caller then exits. */
  public void await() {
    stopping = true;
    Deadline.after(LONGEST_WAIT).acquire("the updates in progress", lock.writeLock()::tryLock);
    lock.writeLock().unlock();
  }

  /** False if the JVM is shutting down. */
  private static boolean changeHooks(Consumer<Runtime> change) {
    try {
      change.accept(Runtime.getRuntime());
      return true;
    } catch (IllegalStateException shuttingDown) {
      return false;
    }
  }
}
