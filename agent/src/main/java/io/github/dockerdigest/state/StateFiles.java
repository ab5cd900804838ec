package io.github.dockerdigest.state;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Digest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads and writes the state directory: privately, atomically, and with a version on each format.
 */
final class StateFiles {
  static final int VERSION = 1;

  private static final Logger LOG = LoggerFactory.getLogger(StateFiles.class);
  private static final int SIZE_LIMIT = 16 << 20;
  private static final Duration BRIEF_WAIT = Duration.ofSeconds(30);

  private final Path root;

  StateFiles(Path root) {
    this.root = root;
  }

  /** A file name for any text. */
  static String nameFor(Object key) {
    return Digest.of(key.toString()).hex().substring(0, 32);
  }

  Path path(String name) {
    return root.resolve(name);
  }

  Optional<byte[]> bytes(String name) {
    if (!Files.isRegularFile(path(name))) {
      return Optional.empty();
    }
    try (InputStream file = Files.newInputStream(path(name))) {
      return Optional.of(file.readNBytes(SIZE_LIMIT));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw failure("read", name, e);
    }
  }

  /**
   * A file that cannot be understood is put aside: all state can be lost without harm to services.
   */
  <T> Optional<T> read(String name, Class<T> type) {
    Optional<byte[]> bytes = bytes(name);
    try {
      return bytes.isEmpty() ? Optional.empty() : Optional.of(decode(name, bytes.get(), type));
    } catch (IOException damage) {
      try {
        Files.move(path(name), path(name + ".damaged"), StandardCopyOption.REPLACE_EXISTING);
        LOG.warn("{} is damaged; going on without it, and keeping it as .damaged", path(name));
      } catch (IOException e) {
        LOG.warn("{} is damaged; going on without it", path(name));
      }
      return Optional.empty();
    }
  }

  <T> List<T> readAll(String directory, Class<T> type) {
    return list(directory).stream()
        .filter(name -> name.endsWith(".json"))
        .flatMap(name -> read(name, type).stream())
        .toList();
  }

  <T> T decode(String name, byte[] bytes, Class<T> type) throws IOException {
    if (!(Json.parse(bytes) instanceof ObjectNode tree) || !tree.path("version").isInt()) {
      throw new IOException("no version");
    }
    int version = tree.remove("version").asInt();
    if (version > VERSION) {
      throw new Failure(
          ErrorKind.CONFIG,
          "%s has format %d, from a newer docker-digest; upgrade this one, or use another --state-dir"
              .formatted(path(name), version));
    }
    return Json.bind(tree, type);
  }

  static byte[] encode(Object record) {
    return Json.bytes(Json.object().put("version", VERSION).setAll(Json.tree(record)));
  }

  void write(String name, Object record) {
    replace(name, encode(record), true);
  }

  /** Where {@code durable}, the file survives a power cut once this returns. */
  void replace(String name, byte[] bytes, boolean durable) {
    try {
      Path directory = directoryOf(name);
      Path draft = Files.createTempFile(directory, ".", ".draft");
      try {
        Files.write(draft, bytes);
        flush(draft, durable);
        Files.move(draft, path(name), StandardCopyOption.ATOMIC_MOVE);
        flush(directory, durable);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException e) {
      throw failure("write", name, e);
    }
  }

  void delete(String name) {
    try {
      Files.deleteIfExists(path(name));
    } catch (IOException e) {
      throw failure("remove", name, e);
    }
  }

  List<String> list(String directory) {
    if (!Files.isDirectory(path(directory))) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(path(directory))) {
      return files.map(file -> directory + "/" + file.getFileName()).sorted().toList();
    } catch (IOException e) {
      throw failure("read", directory, e);
    }
  }

  /** Runs a read, change and write with no other process or thread in between. */
  void exclusively(Runnable edit) {
    Lock lock = lock("state.lock", Deadline.after(BRIEF_WAIT));
    try (lock) {
      edit.run();
    }
  }

  Lock lock(String name, Deadline deadline) {
    try {
      return Lock.take(directoryOf(name).toRealPath().resolve(name), deadline);
    } catch (IOException e) {
      throw failure("lock", name, e);
    }
  }

  private Path directoryOf(String name) throws IOException {
    Path directory = requireNonNull(path(name).toAbsolutePath().getParent());
    if (!Files.isDirectory(directory)) {
      Files.createDirectories(
          directory,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }
    return directory;
  }

  private static void flush(Path path, boolean wanted) throws IOException {
    if (wanted) {
      try (FileChannel channel = FileChannel.open(path)) {
        channel.force(true);
      }
    }
  }

  private StateFailure failure(String verb, String name, IOException cause) {
    return new StateFailure(
        "could not %s %s: %s; make the state directory writable and free some space, or use another --state-dir"
            .formatted(verb, path(name), Text.cause(cause)),
        cause);
  }
}
