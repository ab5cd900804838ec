package io.github.dockerdigest.copy;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.settings.Setting;
import io.github.dockerdigest.settings.Settings;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lists the registry-to-registry copies that a host keeps up to date. They come from the settings,
 * and from a file that the Puppet class writes.
 */
public final class CopySpecs {
  private static final Logger LOG = LoggerFactory.getLogger(CopySpecs.class);
  private static final int VERSION = 1;
  private static final int SIZE_LIMIT = 1 << 20;

  private CopySpecs() {}

  /**
   * For the same target, Puppet's entry overrides the settings. An invalid Puppet entry is skipped;
   * its resource reports the error.
   */
  public static List<Copy> of(Settings settings) {
    Map<Reference, Copy> byTarget = new LinkedHashMap<>();
    settings.all(Setting.COPIES).forEach(copy -> byTarget.put(copy.target(), copy));
    Path file = settings.puppetCopies();
    for (JsonNode entry : entries(file)) {
      try {
        Copy copy = read(entry);
        byTarget.put(copy.target(), copy);
      } catch (AgentException failure) {
        LOG.warn("leaving out a copy in {}: {}", file, failure.getMessage());
      }
    }
    return List.copyOf(byTarget.values());
  }

  /** A cheap value that changes whenever Puppet's list does. */
  public static String revision(Settings settings) {
    File file = settings.puppetCopies().toFile();
    return file.lastModified() + " " + file.length();
  }

  private static List<JsonNode> entries(Path file) {
    if (!Files.isRegularFile(file)) {
      return List.of();
    }
    try (InputStream input = Files.newInputStream(file)) {
      JsonNode list = Json.parse(input.readNBytes(SIZE_LIMIT));
      if (list.path("version").asInt() == VERSION) {
        return Json.elements(list.path("copies"));
      }
      LOG.warn("{} is not in format {}; upgrade the agent to the module's version", file, VERSION);
    } catch (IOException e) {
      LOG.warn("could not read {}: {}; run Puppet to write it again", file, Text.cause(e));
    }
    return List.of();
  }

  private static Copy read(JsonNode entry) {
    return new Copy(
        Reference.parse(Json.text(entry.path("source"))),
        Reference.parse(Json.text(entry.path("target"))),
        entry.has("platform") ? Platform.parse(Json.text(entry.path("platform"))) : null);
  }
}
