package io.github.dockerdigest.base;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** A private temporary directory. */
public record TempDir(Path path) implements AutoCloseable {
  public static TempDir create() {
    try {
      return new TempDir(Files.createTempDirectory("docker-digest-"));
    } catch (IOException e) {
      throw failure(e);
    }
  }

  public static AgentException failure(IOException cause) {
    return new AgentException(
        ErrorCode.FILE_IO_FAILED,
        "cannot use the temporary directory: " + Text.cause(cause) + "; free some space in it",
        cause);
  }

  @Override
  public void close() {
    try (Stream<Path> all = Files.walk(path)) {
      for (Path file : all.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(TempDir.class).warn("cannot remove {}: {}", path, Text.cause(e));
    }
  }
}
