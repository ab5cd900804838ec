package io.github.dockerdigest.state;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The notifications that are not delivered yet, and the events that have already been notified and
 * must not be again. All processes share it.
 */
public final class Outbox {
  private static final String FILE = "notifications.json";
  private static final int KEY_LIMIT = 4000;
  private static final int RUN_LIMIT = 16;

  /**
   * {@code receiver} is the name of a setting, such as {@code notify-url}. The setting's value is
   * not stored, as it can be a secret.
   */
  public record Message(String id, String receiver, Instant created, int attempts, JsonNode body) {
    public Message attempted() {
      return new Message(id, receiver, created, attempts + 1, body);
    }
  }

  /**
   * Both lists are oldest first.
   *
   * @param since when a receiver was first configured; earlier events are not notified
   * @param announced a hash of the key of each event that has been notified
   */
  public record Stored(@Nullable Instant since, List<String> announced, List<Message> messages) {
    static final Stored EMPTY = new Stored(null, List.of(), List.of());

    public Stored {
      announced = List.copyOf(announced);
      messages = List.copyOf(messages);
    }

    public boolean hasAnnounced(String key) {
      return announced.contains(StateFiles.nameFor(key));
    }

    /**
     * Moves a known key to the end, so that the key of an update that is still pending is not
     * evicted and notified again.
     */
    public Stored withAnnounced(List<String> keys) {
      List<String> hashes = keys.stream().map(StateFiles::nameFor).toList();
      Set<String> all = new LinkedHashSet<>(announced);
      hashes.forEach(all::remove);
      all.addAll(hashes);
      return new Stored(
          since, all.stream().skip(Math.max(0, all.size() - KEY_LIMIT)).toList(), messages);
    }

    public Stored withMessages(List<Message> others) {
      return new Stored(since, announced, others);
    }

    public Stored withSince(Instant time) {
      return new Stored(time, announced, messages);
    }
  }

  /** A lock that is held until it is closed, or its process dies. */
  public interface Held extends AutoCloseable {
    @Override
    void close();
  }

  private final StateFiles files;

  Outbox(StateFiles files) {
    this.files = files;
  }

  public Stored read() {
    return files
        .readOrDiscard(FILE, StateFiles.Parser.of(Stored.class, stored -> stored))
        .orElse(Stored.EMPTY);
  }

  /** A value that changes whenever the contents do. It does not read the file. */
  public String revision() {
    return files.entry(FILE).toString();
  }

  public void update(UnaryOperator<Stored> change) {
    files.exclusively(
        () -> {
          Stored before = read();
          Stored after = change.apply(before);
          if (!after.equals(before)) {
            files.write(FILE, after);
          }
        });
  }

  /**
   * Takes the lock for delivering to one receiver. Empty if another process holds it past the
   * deadline.
   */
  public Optional<Held> lockReceiver(String receiver, Deadline deadline) {
    return tryLock("locks/" + receiver + ".lock", deadline);
  }

  /**
   * Takes a lock that tells other processes that this run sends the notifications for its own
   * events. Empty if all {@link #RUN_LIMIT} locks are taken.
   *
   * @param caller what started the run, such as {@code puppet} or {@code command}
   */
  public Optional<Held> openRun(String caller) {
    return runLocks(caller).stream().flatMap(name -> tryLock(name).stream()).findFirst();
  }

  public boolean hasOpenRun(String caller) {
    for (String name : runLocks(caller)) {
      if (files.entry(name).modified() != 0) {
        Optional<Held> free = tryLock(name);
        if (free.isEmpty()) {
          return true;
        }
        free.get().close();
      }
    }
    return false;
  }

  private static List<String> runLocks(String caller) {
    String prefix = "locks/run-" + StateFiles.nameFor(caller) + "-";
    return IntStream.range(0, RUN_LIMIT).mapToObj(slot -> prefix + slot + ".lock").toList();
  }

  private Optional<Held> tryLock(String name) {
    return tryLock(name, Deadline.after(Duration.ZERO));
  }

  private Optional<Held> tryLock(String name, Deadline deadline) {
    try {
      Lock lock = files.openLock(name, deadline);
      return Optional.of(lock::close);
    } catch (AgentException error) {
      if (error.code() != ErrorCode.LOCK_TIMEOUT) {
        throw error;
      }
      return Optional.empty();
    }
  }
}
