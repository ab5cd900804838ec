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

  public void namedImages(String runMode) {
    Stored now = new Stored(runMode);
    if (!files.read(FILE, Stored.class).equals(Optional.of(now))) {
      files.write(FILE, now);
    }
  }

  public void namedNone() {
    files.delete(FILE);
  }
}
