package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Repository;
import java.util.List;
import java.util.Optional;

/** The version tags that each repository had when it was last listed. They are safe to lose. */
public final class TagLists {
  private static final String DIRECTORY = "tags-v1";
  private static final long SIZE_LIMIT = 32 << 20;
  private static final long BLOCK = 4096;

  record Stored(List<String> tags) {}

  private final StateFiles files;

  TagLists(StateFiles files) {
    this.files = files;
  }

  public Optional<List<String>> find(Repository repository) {
    StateFiles.Parser<List<String>> parser =
        StateFiles.Parser.of(Stored.class, stored -> List.copyOf(stored.tags()));
    return files
        .warnings()
        .orElse(() -> files.readOrDiscard(nameOf(repository), parser), Optional.empty());
  }

  public void put(Repository repository, List<String> tags) {
    byte[] bytes = StateCodec.encode(new Stored(tags));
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
