package io.github.dockerdigest.state;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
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

/** A lock on a file, which the kernel lifts when its process dies. */
public final class Lock implements AutoCloseable {
  private static final Duration RETRY = Duration.ofMillis(20);
  // Closing any channel to a file drops the whole process's lock on it, so threads queue here.
  private static final Map<Path, Semaphore> IN_PROCESS = new ConcurrentHashMap<>();

  private final Semaphore turn;
  private final FileChannel channel;

  private Lock(Semaphore turn, FileChannel channel) {
    this.turn = turn;
    this.channel = channel;
  }

  static Lock take(Path file, Deadline deadline) throws IOException {
    Semaphore turn = IN_PROCESS.computeIfAbsent(file, path -> new Semaphore(1, true));
    awaitTurn(turn, file, deadline);
    FileChannel channel;
    try {
      channel =
          FileChannel.open(
              file,
              Set.of(
                  StandardOpenOption.CREATE, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS),
              StatePermissions.PRIVATE_FILE);
    } catch (IOException e) {
      turn.release();
      throw e;
    }
    Lock lock = new Lock(turn, channel);
    try {
      while (channel.tryLock() == null) {
        if (deadline.passed()) {
          throw busy(file, deadline);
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
      turn.release();
    }
  }

  private static void awaitTurn(Semaphore turn, Path file, Deadline deadline) {
    try {
      if (!turn.tryAcquire(deadline.remaining().toNanos(), TimeUnit.NANOSECONDS)) {
        throw busy(file, deadline);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw busy(file, deadline);
    }
  }

  private static AgentException busy(Path file, Deadline deadline) {
    return new AgentException(
        ErrorKind.TIMEOUT,
        "another docker-digest has held %s for %s; let it finish, or raise --lock-timeout"
            .formatted(file, deadline));
  }
}
