package io.github.dockerdigest.state;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and writes the state directory, privately and atomically. */
final class StateFiles {
  private static final int SIZE_LIMIT = 16 << 20;
  private static final Duration BRIEF_WAIT = Duration.ofSeconds(30);
  private static final String DAMAGED = ".damaged";
  private static final int DAMAGED_KEPT = 8;

  /** A file as a listing shows it. */
  record Entry(String name, long modified, long size) {}

  /** Turns a file into a record. An IOException means damage. */
  interface Parser<T> {
    T open(Path file, byte[] bytes) throws IOException;

    static <T> Parser<T> of(Class<T> type) {
      return (file, bytes) -> Envelope.open(file, bytes, type);
    }
  }

  private final Path root;
  private final StatePermissions custody;
  private final Warnings warnings = new Warnings();
  private volatile @Nullable Thread editor;

  StateFiles(Path root) {
    this.root = root.toAbsolutePath();
    this.custody = new StatePermissions(this.root);
  }

  /** A file name for any text. */
  static String nameFor(Object key) {
    return Digest.of(key.toString()).hex().substring(0, 32);
  }

  Warnings warnings() {
    return warnings;
  }

  Path path(String name) {
    return root.resolve(name);
  }

  /** With zeros where there is no such file. */
  Entry entry(String name) {
    return new Entry(name, path(name).toFile().lastModified(), path(name).toFile().length());
  }

  Optional<byte[]> bytes(String name) {
    try {
      if (!custody.hasFile(path(name))) {
        return Optional.empty();
      }
      try (InputStream file = Files.newInputStream(path(name), NOFOLLOW_LINKS)) {
        return Optional.of(file.readNBytes(SIZE_LIMIT));
      }
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw failure("read", name, e);
    }
  }

  /** Empty also where the file is damaged. */
  <T> Optional<T> read(String name, Class<T> type) {
    return read(name, Parser.of(type));
  }

  <T> Optional<T> read(String name, Parser<T> parser) {
    return bytes(name)
        .flatMap(
            bytes -> {
              try {
                return Optional.of(parser.open(path(name), bytes));
              } catch (IOException damage) {
                setAside(name, bytes);
                return Optional.empty();
              }
            });
  }

  /** Renames a damaged file, unless another run has replaced it since it was read. */
  void setAside(String name, byte[] damaged) {
    warnings.add(name, path(name) + " is damaged; setting it aside, and going on without it");
    Runnable rename =
        () -> {
          if (bytes(name).filter(now -> Arrays.equals(now, damaged)).isPresent()) {
            dropEarlierDamage(name);
            try {
              Files.move(path(name), path(name + DAMAGED), ATOMIC_MOVE);
            } catch (IOException e) {
              throw failure("rename", name, e);
            }
          }
        };
    warnings.ifPossible(() -> exclusively(rename));
  }

  void write(String name, Object record) {
    replace(name, Envelope.seal(record), true);
  }

  /** Where {@code durable}, the file survives a power cut once this returns. */
  void replace(String name, byte[] bytes, boolean durable) {
    exclusively(
        () -> {
          try {
            swapIn(name, bytes, durable);
          } catch (IOException e) {
            throw failure("write", name, e);
          }
        });
  }

  void delete(String name) {
    try {
      if (custody.hasDirectory(directoryOf(name))) {
        Files.deleteIfExists(path(name));
      }
    } catch (IOException e) {
      throw failure("remove", name, e);
    }
  }

  List<String> list(String directory) {
    try {
      if (!custody.hasDirectory(path(directory))) {
        return List.of();
      }
      try (Stream<Path> files = Files.list(path(directory))) {
        return files.map(file -> directory + "/" + file.getFileName()).sorted().toList();
      }
    } catch (IOException e) {
      throw failure("read", directory, e);
    }
  }

  List<Entry> newestFirst(Stream<String> names) {
    return names
        .map(this::entry)
        .sorted(Comparator.comparingLong(Entry::modified).reversed())
        .toList();
  }

  /** Runs a read, change and write with no other process or thread in between. It may nest. */
  void exclusively(Runnable edit) {
    if (Thread.currentThread().equals(editor)) {
      edit.run();
      return;
    }
    Lock lock = stateLock();
    editor = Thread.currentThread();
    try (lock) {
      try {
        edit.run();
      } finally {
        editor = null;
      }
    }
  }

  Lock lock(String name, Deadline deadline) {
    try {
      custody.makeDirectory(root);
      custody.hasFile(path(name));
      return Lock.take(root.toRealPath().resolve(name), deadline);
    } catch (IOException e) {
      throw failure("lock", name, e);
    }
  }

  private Lock stateLock() {
    try {
      return lock("state.lock", Deadline.after(BRIEF_WAIT));
    } catch (StateFailure failure) {
      throw failure;
    } catch (AgentException busy) {
      throw new StateFailure(
          "another docker-digest does not let go of %s; end that process"
              .formatted(path("state.lock")),
          busy);
    }
  }

  /** Under the lock one draft serves a whole directory, so killed runs leave no pile of them. */
  private void swapIn(String name, byte[] bytes, boolean durable) throws IOException {
    if (bytes.length > SIZE_LIMIT) {
      throw new IOException("it would be over 16 MiB");
    }
    Path directory = directoryOf(name);
    custody.makeDirectory(directory);
    Path draft = directory.resolve(".draft");
    Files.deleteIfExists(draft);
    try (FileChannel file =
        FileChannel.open(draft, Set.of(CREATE_NEW, WRITE), StatePermissions.PRIVATE_FILE)) {
      Channels.newOutputStream(file).write(bytes);
      if (durable) {
        file.force(true);
      }
      Files.move(draft, path(name), ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
    if (durable) {
      try (FileChannel entries = FileChannel.open(directory)) {
        entries.force(true);
      }
    }
  }

  /** The files at the top have fixed names, and so need no limit. */
  private void dropEarlierDamage(String name) {
    if (name.contains("/")) {
      List<String> neighbours = list(name.substring(0, name.indexOf('/')));
      newestFirst(neighbours.stream().filter(each -> each.endsWith(DAMAGED))).stream()
          .skip(DAMAGED_KEPT - 1)
          .forEach(entry -> delete(entry.name()));
    }
  }

  private Path directoryOf(String name) {
    return requireNonNull(path(name).getParent());
  }

  private StateFailure failure(String verb, String name, IOException cause) {
    return new StateFailure(
        "could not %s %s: %s; make the state directory writable and free some space, or use another --state-dir"
            .formatted(verb, path(name), Text.cause(cause)),
        cause);
  }
}
