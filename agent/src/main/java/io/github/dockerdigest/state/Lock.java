package io.github.dockerdigest.state;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** A lock on a file, which the kernel releases when its process dies. */
final class Lock implements AutoCloseable {
  private static final Duration RETRY = Duration.ofMillis(20);
  // Closing any channel to a file drops the whole process's lock on it, so threads queue here.
  private static final Map<Path, Semaphore> IN_PROCESS = new ConcurrentHashMap<>();

  private final Semaphore inProcess;
  private final FileChannel channel;

  private Lock(Semaphore inProcess, FileChannel channel) {
    this.inProcess = inProcess;
    this.channel = channel;
  }

  static Lock take(Path file, Deadline deadline) throws IOException {
    Semaphore inProcess = IN_PROCESS.computeIfAbsent(file, path -> new Semaphore(1, true));
    awaitOtherThreads(inProcess, file, deadline);
    FileChannel channel;
    try {
      channel =
          FileChannel.open(
              file,
              Set.of(
                  StandardOpenOption.CREATE, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS),
              StatePermissions.PRIVATE_FILE);
    } catch (IOException e) {
      inProcess.release();
      throw e;
    }
    Lock lock = new Lock(inProcess, channel);
    try {
      while (channel.tryLock() == null) {
        if (deadline.passed()) {
          throw timedOut(file, deadline);
        }
        deadline.sleep(RETRY);
      }
      return lock;
    } catch (IOException | AgentException e) {
      lock.close();
      throw e;
    }
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      inProcess.release();
    }
  }

  private static void awaitOtherThreads(Semaphore inProcess, Path file, Deadline deadline) {
    try {
      if (!inProcess.tryAcquire(deadline.remaining().toNanos(), TimeUnit.NANOSECONDS)) {
        throw timedOut(file, deadline);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw timedOut(file, deadline);
    }
  }

  private static AgentException timedOut(Path file, Deadline deadline) {
    return new AgentException(
        ErrorCode.LOCK_TIMEOUT,
        "timed out after %s waiting for lock %s; let the docker-digest process that holds it finish, or raise --lock-timeout"
            .formatted(deadline, file));
  }
}
