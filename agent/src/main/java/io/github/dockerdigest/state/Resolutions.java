package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import java.time.Instant;
import java.util.List;

/**
 * On a Puppet server, the last known digest of each tag that was looked up to compile a catalog.
 */
public final class Resolutions {
  private static final String FILE = "resolutions.json";

  /** A tag's digest, and when a catalog last asked for it. */
  public record Resolution(Reference tag, Digest digest, Instant askedAt) {}

  record StoredTag(Reference tag, Digest digest, Instant askedAt) {}

  record Stored(List<StoredTag> tags) {
    static Stored of(List<Resolution> all) {
      return new Stored(
          all.stream()
              .map(each -> new StoredTag(each.tag(), each.digest(), each.askedAt()))
              .toList());
    }

    List<Resolution> toResolutions() {
      return tags.stream()
          .map(each -> new Resolution(each.tag(), each.digest(), each.askedAt()))
          .toList();
    }
  }

  private final StateFiles files;

  Resolutions(StateFiles files) {
    this.files = files;
  }

  public List<Resolution> all() {
    return files
        .readOrDiscard(FILE, StateFiles.Parser.of(Stored.class, Stored::toResolutions))
        .orElse(List.of());
  }

  public void replace(List<Resolution> tags) {
    files.write(FILE, Stored.of(tags));
  }
}
