package io.github.dockerdigest.state;

import java.util.Optional;

/**
 * Exists while Puppet names any image. The module looks for it, to learn without a JVM whether a
 * catalog that names none is news.
 */
public final class LastCatalog {
  private static final String FILE = "catalog.json";

  /** Puppet's run mode: {@code agent}, or {@code user} for {@code puppet apply}. */
  record Stored(String runMode) {}

  private final StateFiles files;

  LastCatalog(StateFiles files) {
    this.files = files;
  }

  public Optional<String> runMode() {
    return files.read(FILE, Stored.class).map(Stored::runMode);
  }

  public void namedImages(String runMode) {
    if (!runMode().equals(Optional.of(runMode))) {
      files.write(FILE, new Stored(runMode));
    }
  }

  public void namedNone() {
    files.delete(FILE);
  }
}
