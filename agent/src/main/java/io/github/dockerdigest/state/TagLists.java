package io.github.dockerdigest.state;

import io.github.dockerdigest.image.Repository;
import java.util.List;
import java.util.Optional;

/** A cache of the tags with a version number that each repository had when it was last listed. */
public final class TagLists {
  private static final String DIRECTORY = "tags-v1";
  private static final long SIZE_LIMIT = 32 << 20;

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
          files.trimCache(DIRECTORY, SIZE_LIMIT - bytes.length);
          files.replace(nameOf(repository), bytes, false);
        };
    files.warnings().ifPossible(() -> files.exclusively(write));
  }

  private static String nameOf(Repository repository) {
    return DIRECTORY + "/" + StateFiles.nameFor(repository) + ".json";
  }
}
