package io.github.dockerdigest.state;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The source of the last catalog that had images. The file exists only while Puppet manages an
 * image, so the module can determine without starting a JVM whether to report a catalog that has
 * none.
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
  public record Source(String runMode, @Nullable String manifest) {
    public static final String AGENT = "agent";

    /**
     * Whether this catalog replaces the last one. An occasional {@code puppet apply}, such as a
     * one-liner or a manifest without images, does not.
     */
    public boolean replaces(Source last, boolean namesImages) {
      if (runMode.equals(AGENT) || equals(last)) {
        return true;
      }
      boolean inline = manifest != null && manifest.startsWith("code:");
      return !last.runMode.equals(AGENT) && !inline && (namesImages || last.manifest == null);
    }
  }

  /** The module reads these fields too. */
  record Stored(String runMode, @JsonInclude(Include.NON_NULL) @Nullable String manifest) {
    Source toSource() {
      return new Source(requireNonNull(runMode), manifest);
    }
  }

  private final StateFiles files;

  LastCatalog(StateFiles files) {
    this.files = files;
  }

  /**
   * Throws if the file is damaged: without it, any catalog would delete the stored attributes of
   * Puppet's resources.
   */
  public Optional<Source> source() {
    return files.read(FILE, StateFiles.Parser.of(Stored.class, Stored::toSource));
  }

  public void namedImages(Source source) {
    if (!source().equals(Optional.of(source))) {
      files.write(FILE, new Stored(source.runMode(), source.manifest()));
    }
  }

  public void namedNone() {
    files.delete(FILE);
  }
}
