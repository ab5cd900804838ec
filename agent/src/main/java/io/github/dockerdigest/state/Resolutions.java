package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import java.time.Instant;
import java.util.List;

/** The last known digest of each tag that catalogs have asked for. */
public final class Resolutions {
  private static final String FILE = "resolutions.json";

  /** One tag, and when a catalog last needed it. */
  public record Resolution(Reference tag, Digest digest, Instant askedAt) {}

  record Stored(List<Resolution> tags) {}

  private final StateFiles files;

  Resolutions(StateFiles files) {
    this.files = files;
  }

  public List<Resolution> all() {
    return files.read(FILE, Stored.class).map(Stored::tags).orElse(List.of());
  }

  public void replace(List<Resolution> tags) {
    files.write(FILE, new Stored(tags));
  }
}
