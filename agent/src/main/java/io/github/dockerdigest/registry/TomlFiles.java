package io.github.dockerdigest.registry;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.toml.TomlMapper;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.SmallFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.LoggerFactory;

/** Reads an engine's configuration files. */
final class TomlFiles {
  private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

  private TomlFiles() {}

  /** Empty if the file is absent or invalid. containerd also ignores such a file. */
  static Optional<JsonNode> read(Path file) {
    if (!Files.exists(file)) {
      return Optional.empty();
    }
    try {
      return Optional.of(Parser.MAPPER.readTree(SmallFiles.read(file)));
    } catch (IOException | AgentException e) {
      // The parser's message is omitted, as it can quote a secret header.
      warnOnce("ignoring " + file + ", which cannot be read as TOML; check the file and its owner");
      return Optional.empty();
    }
  }

  /** The files are read again for each image, which would repeat the warning. */
  static void warnOnce(String message) {
    if (WARNED.add(message)) {
      LoggerFactory.getLogger(TomlFiles.class).warn("{}", message);
    }
  }

  /** Loaded only on a host that has such a file. */
  private static final class Parser {
    static final TomlMapper MAPPER = new TomlMapper();
  }
}
