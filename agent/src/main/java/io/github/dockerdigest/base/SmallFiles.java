package io.github.dockerdigest.base;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Reads configuration, keys and certificates. */
public final class SmallFiles {
  private static final int LIMIT = 4 << 20;

  private SmallFiles() {}

  public static byte[] read(Path file) {
    // Opening a pipe would block forever. /dev/null is allowed, as a common name for an empty file.
    if (Files.exists(file) && !Files.isRegularFile(file) && !file.equals(Path.of("/dev/null"))) {
      throw unreadable(file, "it is not a regular file");
    }
    try (InputStream stream = Files.newInputStream(file)) {
      byte[] bytes = stream.readNBytes(LIMIT + 1);
      if (bytes.length > LIMIT) {
        throw unreadable(file, "it is larger than 4 MiB");
      }
      return bytes;
    } catch (IOException e) {
      throw unreadable(file, Text.cause(e));
    }
  }

  /** Sorted. A directory that this user may not read counts as empty, as it does for Docker. */
  public static List<Path> list(Path directory) {
    if (!Files.isDirectory(directory) || !Files.isReadable(directory)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(directory)) {
      return files.sorted().toList();
    } catch (IOException e) {
      throw unreadable(directory, Text.cause(e));
    }
  }

  private static AgentException unreadable(Path file, String why) {
    return new AgentException(
        ErrorCode.FILE_IO_FAILED,
        "cannot read " + file + ": " + why + "; check the file and its owner");
  }
}
