package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.Inspection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.slf4j.LoggerFactory;

/**
 * Updates the file of {@code docker run --cidfile}. The client writes it; the engine only stores
 * its path.
 */
final class ContainerIdFile {
  private ContainerIdFile() {}

  /** Changes only a file that holds exactly {@code oldId}. */
  static void update(Inspection container, String oldId) {
    String name = Json.text(container.json().at("/HostConfig/ContainerIDFile"));
    if (!name.startsWith("/")) {
      return;
    }
    try {
      Path file = Path.of(name);
      if (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
          && Files.size(file) == oldId.length()
          && Files.readString(file).equals(oldId)) {
        Files.writeString(
            file, container.id(), StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
      }
    } catch (IOException | InvalidPathException e) {
      LoggerFactory.getLogger(ContainerIdFile.class)
          .warn(
              "could not write the id of {} to {}: {}",
              container,
              Text.printable(name),
              Text.cause(e));
    }
  }
}
