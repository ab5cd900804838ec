package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Repository;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The version tags that each repository had when it was last listed. They are safe to lose. */
public final class TagLists {
  private static final String DIRECTORY = "tags-v1";
  private static final long SIZE_LIMIT = 32 << 20;
  private static final long BLOCK = 4096;

  /** The version tags of a repository, and when the first page was requested. */
  public record Listing(List<String> tags, Instant listedAt) {}

  record Stored(List<String> tags, Instant listedAt) {
    Listing toListing() {
      return new Listing(List.copyOf(tags), listedAt);
    }
  }

  private final StateFiles files;

  TagLists(StateFiles files) {
    this.files = files;
  }

  public Optional<Listing> find(Repository repository) {
    StateFiles.Parser<Listing> parser = StateFiles.Parser.of(Stored.class, Stored::toListing);
    return files
        .warnings()
        .orElse(() -> files.readOrDiscard(nameOf(repository), parser), Optional.empty());
  }

  public void put(Repository repository, Listing listing) {
    byte[] bytes = StateCodec.encode(new Stored(listing.tags(), listing.listedAt()));
    Runnable write =
        () -> {
          dropOldest(bytes.length);
          files.replace(nameOf(repository), bytes, false);
        };
    files.warnings().ifPossible(() -> files.exclusively(write));
  }

  private void dropOldest(long incoming) {
    long total = incoming;
    for (StateFiles.Entry entry : files.newestFirst(files.list(DIRECTORY))) {
      total += Math.max(BLOCK, entry.size());
      if (total > SIZE_LIMIT) {
        files.delete(entry.name());
      }
    }
  }

  private static String nameOf(Repository repository) {
    return DIRECTORY + "/" + StateFiles.nameFor(repository) + ".json";
  }
}
