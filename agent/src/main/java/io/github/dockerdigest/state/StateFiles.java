package io.github.dockerdigest.state;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Digest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the files in the state directory. Writes are atomic, and only the owner can read
 * the files. Names are relative to the directory.
 */
final class StateFiles {
  private static final int SIZE_LIMIT = 16 << 20;
  private static final long BLOCK_SIZE = 4096;
  private static final Duration WRITE_LOCK_TIMEOUT = Duration.ofSeconds(30);

  /** A file's name, modification time and size. */
  record Entry(String name, long modified, long size) {}

  /** Converts a file to a value. Any exception means that the file cannot be used. */
  interface Parser<T> {
    T parse(String name, byte[] bytes) throws IOException;

    static <S, T> Parser<T> of(Class<S> stored, Function<S, T> toDomain) {
      return (name, bytes) -> toDomain.apply(StateCodec.decode(name, bytes, stored));
    }
  }

  private final Path root;
  private final StatePermissions permissions;
  private final Warnings warnings;
  private final Migration migration = new Migration(this);
  private volatile @Nullable Thread writer;

  StateFiles(Path root, RecordCache cache) {
    this.warnings = new Warnings(cache::shouldLog);
    this.root = root.toAbsolutePath();
    this.permissions = new StatePermissions(this.root);
  }

  /** Converts any text to a safe file name. */
  static String nameFor(Object key) {
    return Digest.of(key.toString()).hex().substring(0, 32);
  }

  Warnings warnings() {
    return warnings;
  }

  Path path(String name) {
    return root.resolve(name);
  }

  /** The time and size are zero if there is no such file. */
  Entry entry(String name) {
    return new Entry(name, path(name).toFile().lastModified(), path(name).toFile().length());
  }

  Optional<byte[]> bytes(String name) {
    return bytes(name, SIZE_LIMIT);
  }

  Optional<byte[]> bytes(String name, int limit) {
    try {
      if (!permissions.hasFile(path(name))) {
        return Optional.empty();
      }
      try (InputStream file = Files.newInputStream(path(name), NOFOLLOW_LINKS)) {
        return Optional.of(file.readNBytes(limit));
      }
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw failure("read", name, e);
    }
  }

  /** Empty if there is no such file. Throws if the file is damaged. */
  <T> Optional<T> read(String name, Parser<T> parser) {
    return bytes(name).map(bytes -> parse(name, bytes, parser));
  }

  /** For a file that is safe to lose: a damaged one is renamed, and counts as missing. */
  <T> Optional<T> readOrDiscard(String name, Parser<T> parser) {
    Optional<byte[]> bytes = bytes(name);
    try {
      return bytes.map(content -> parse(name, content, parser));
    } catch (StateFailure failure) {
      if (failure.code() != ErrorCode.STATE_DAMAGED) {
        throw failure;
      }
      warnings.add(name, path(name) + " is damaged; renaming it, and continuing without it");
      warnings.ifPossible(() -> exclusively(() -> discard(name, bytes.orElseThrow())));
      return Optional.empty();
    }
  }

  void write(String name, Object stored) {
    replace(name, StateCodec.encode(stored), true);
  }

  /** If {@code durable}, the file survives a power cut once this returns. */
  void replace(String name, byte[] bytes, boolean durable) {
    exclusively(
        () -> {
          try {
            writeAndRename(name, bytes, durable);
          } catch (IOException e) {
            throw failure("write", name, e);
          }
        });
  }

  void delete(String name) {
    try {
      if (permissions.hasDirectory(directoryOf(name))) {
        Files.deleteIfExists(path(name));
      }
    } catch (IOException e) {
      throw failure("remove", name, e);
    }
  }

  List<String> list(String directory) {
    try {
      if (!permissions.hasDirectory(path(directory))) {
        return List.of();
      }
      try (Stream<Path> files = Files.list(path(directory))) {
        return files
            .map(file -> Path.of(directory).resolve(file.getFileName()).toString())
            .sorted()
            .toList();
      }
    } catch (IOException e) {
      throw failure("read", directory, e);
    }
  }

  List<Entry> newestFirst(List<String> names) {
    return names.stream()
        .map(this::entry)
        .sorted(Comparator.comparingLong(Entry::modified).reversed())
        .toList();
  }

  /** Deletes the oldest files of a directory, so that the rest take at most {@code maxBytes}. */
  void trimCache(String directory, long maxBytes) {
    long total = 0;
    for (Entry entry : newestFirst(list(directory))) {
      total += sizeOnDisk(entry.size());
      if (total > maxBytes) {
        delete(entry.name());
      }
    }
  }

  /** Even an empty file counts as one block. */
  static long sizeOnDisk(long bytes) {
    return Math.max(BLOCK_SIZE, bytes);
  }

  /** Runs a read, change and write with no other process or thread in between. Calls may nest. */
  void exclusively(Runnable edit) {
    if (Thread.currentThread().equals(writer)) {
      edit.run();
      return;
    }
    Lock lock = writeLock();
    writer = Thread.currentThread();
    try (lock) {
      try {
        edit.run();
      } finally {
        writer = null;
      }
    }
  }

  /**
   * Runs the {@link Migration} first, so that the lock's holder never sees the journal entry of an
   * update that release 0.1.0 is still running.
   */
  Lock lock(String name, Deadline deadline) {
    migration.run(deadline);
    return openLock(name, deadline);
  }

  /** Like {@link #lock}, but without the migration. Not for locks on images or workloads. */
  Lock openLock(String name, Deadline deadline) {
    try {
      permissions.makeDirectory(directoryOf(name));
      permissions.hasFile(path(name));
      return Lock.take(root.toRealPath().resolve(name), deadline);
    } catch (IOException e) {
      throw failure("lock", name, e);
    }
  }

  private Lock writeLock() {
    String awaited = "host.lock";
    try {
      migration.beforeWrite();
      awaited = "state.lock";
      return openLock(awaited, Deadline.after(WRITE_LOCK_TIMEOUT));
    } catch (StateFailure failure) {
      throw failure;
    } catch (AgentException timeout) {
      throw new StateFailure(
          ErrorCode.STATE_LOCKED,
          "could not write the state: timed out waiting for lock %s; wait for the docker-digest process that holds it, or stop that process"
              .formatted(path(awaited)),
          timeout);
    }
  }

  private <T> T parse(String name, byte[] bytes, Parser<T> parser) {
    try {
      return parser.parse(name, bytes);
    } catch (StateCodec.NewerVersionException e) {
      throw new StateFailure(
          ErrorCode.STATE_TOO_NEW,
          "could not read %s: %s; upgrade docker-digest, or use another --state-dir"
              .formatted(path(name), e.getMessage()),
          null);
    } catch (IOException | RuntimeException e) {
      // The cause is left out: it may quote the file, and a journal entry can hold secrets.
      throw new StateFailure(
          ErrorCode.STATE_DAMAGED,
          "could not read %s: the file is damaged; restore it from a backup, or remove it to forget %s"
              .formatted(path(name), contentsOf(name)),
          null);
    }
  }

  private static String contentsOf(String name) {
    return switch (Path.of(name).getName(0).toString()) {
      case "images" ->
          "the image's quarantine and, until the next Puppet run, its Puppet attributes";
      case "journal" -> "the image's unfinished update, and then check its workloads";
      case ControlRecords.FILE -> "all freezes and approvals";
      default -> "its contents";
    };
  }

  /** Leaves the file alone if another run has replaced it since it was read. */
  private void discard(String name, byte[] damaged) {
    try {
      if (bytes(name).filter(now -> Arrays.equals(now, damaged)).isPresent()) {
        Files.move(path(name), path(name + ".damaged"), ATOMIC_MOVE);
      }
    } catch (IOException e) {
      throw failure("rename", name, e);
    }
  }

  /**
   * All writes to a directory use the same temporary file, so that killed runs do not leave many
   * files behind.
   */
  private void writeAndRename(String name, byte[] bytes, boolean durable) throws IOException {
    if (bytes.length > SIZE_LIMIT) {
      throw new IOException("it would be over 16 MiB");
    }
    Path directory = directoryOf(name);
    permissions.makeDirectory(directory);
    Path temporary = directory.resolve(".draft");
    Files.deleteIfExists(temporary);
    try (FileChannel file =
        FileChannel.open(temporary, Set.of(CREATE_NEW, WRITE), StatePermissions.PRIVATE_FILE)) {
      Channels.newOutputStream(file).write(bytes);
      if (durable) {
        file.force(true);
      }
      Files.move(temporary, path(name), ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporary);
    }
    if (durable) {
      // A rename is durable once its directory is flushed. See
      // https://man7.org/linux/man-pages/man2/fsync.2.html
      try (FileChannel entries = FileChannel.open(directory)) {
        entries.force(true);
      }
    }
  }

  private Path directoryOf(String name) {
    return requireNonNull(path(name).getParent());
  }

  private StateFailure failure(String verb, String name, IOException cause) {
    return new StateFailure(
        ErrorCode.STATE_IO_FAILED,
        "could not %s %s: %s; make the state directory writable and free some space, or use another --state-dir"
            .formatted(verb, path(name), Text.cause(cause)),
        cause);
  }
}
