package io.github.dockerdigest.state;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Records where the last Puppet catalog with {@code docker_image_digest} resources came from. The
 * file exists only while Puppet manages an image. So for a catalog without such resources, the
 * Puppet module can tell without starting a JVM whether the agent has anything to forget.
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
     * Whether this catalog replaces the last one as the list of images that Puppet manages. An
     * occasional {@code puppet apply}, such as a one-liner or a manifest without images, does not.
     */
    public boolean replaces(Source last, boolean hasImages) {
      if (runMode.equals(AGENT) || equals(last)) {
        return true;
      }
      boolean inline = manifest != null && manifest.startsWith("code:");
      return !last.runMode.equals(AGENT) && !inline && (hasImages || last.manifest == null);
    }
  }

  /** The Puppet module's Ruby code reads these fields too. */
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

  /** Records that the catalog from {@code source} has images. */
  public void namedImages(Source source) {
    if (!source().equals(Optional.of(source))) {
      files.write(FILE, new Stored(source.runMode(), source.manifest()));
    }
  }

  /** Records that Puppet no longer manages any image. */
  public void namedNone() {
    files.delete(FILE);
  }
}
