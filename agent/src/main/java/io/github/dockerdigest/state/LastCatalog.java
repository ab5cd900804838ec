package io.github.dockerdigest.state;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Exists while Puppet names any image. The module looks for it, to learn without a JVM whether a
 * catalog that names none is news.
 */
public final class LastCatalog {
  private static final String FILE = "catalog.json";

  /**
   * Where a catalog came from.
   *
   * @param runMode {@code agent}, or {@code user} for {@code puppet apply}
   * @param manifest for {@code puppet apply}: the manifest's path, or {@code code:} and a hash of
   *     what {@code --execute} or the standard input gave
   */
  public record Source(String runMode, @JsonInclude(Include.NON_NULL) @Nullable String manifest) {
    public static final String AGENT = "agent";

    /**
     * Whether this catalog takes the place of the last. A {@code puppet apply} on the side, such as
     * a one-liner or a manifest without images, says nothing about the host's images.
     */
    public boolean replaces(Source last, boolean namesImages) {
      if (runMode.equals(AGENT) || equals(last)) {
        return true;
      }
      boolean inline = manifest != null && manifest.startsWith("code:");
      return !last.runMode.equals(AGENT) && !inline && (namesImages || last.manifest == null);
    }
  }

  private final StateFiles files;

  LastCatalog(StateFiles files) {
    this.files = files;
  }

  public Optional<Source> source() {
    return files.read(FILE, Source.class);
  }

  public void namedImages(Source source) {
    if (!source().equals(Optional.of(source))) {
      files.write(FILE, source);
    }
  }

  public void namedNone() {
    files.delete(FILE);
  }
}
