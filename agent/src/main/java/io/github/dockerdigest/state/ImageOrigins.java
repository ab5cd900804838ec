package io.github.dockerdigest.state;

import com.fasterxml.jackson.databind.node.MissingNode;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.state.StoredVersion.StoredContent;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The registry digests of the local images that were part of an update, by id, so that they can be
 * pulled again. {@code docker image prune --all} removes an unused image, and also the digests of
 * an image in use that has a second name.
 */
public final class ImageOrigins {
  private static final String DIRECTORY = "origins-v1";
  private static final long SIZE_LIMIT = 16 << 20;

  record Stored(List<Reference> digests, StoredContent content) {
    LocalImage toImage(Digest id) {
      return new LocalImage(
          id, List.copyOf(digests), content.toContent(), Instant.EPOCH, MissingNode.getInstance());
    }
  }

  private final StateFiles files;
  private final Map<Digest, Optional<LocalImage>> read = new ConcurrentHashMap<>();
  private boolean trimmed;

  ImageOrigins(StateFiles files) {
    this.files = files;
  }

  /** The image has only its digests and its content. The engine may no longer have it. */
  public Optional<LocalImage> find(Digest id) {
    StateFiles.Parser<LocalImage> parser =
        StateFiles.Parser.of(Stored.class, stored -> stored.toImage(id));
    return read.computeIfAbsent(
        id,
        any ->
            files
                .warnings()
                .orElse(() -> files.readOrDiscard(nameOf(id), parser), Optional.empty()));
  }

  /** Does nothing if {@code digests} are stored already. */
  public void put(LocalImage image, List<Reference> digests) {
    if (find(image.id()).map(LocalImage::names).orElse(List.of()).containsAll(digests)) {
      return;
    }
    Stored stored = new Stored(digests, StoredContent.of(image.content()));
    Runnable write =
        () -> {
          if (!trimmed) {
            trimmed = true;
            files.trimCache(DIRECTORY, SIZE_LIMIT);
          }
          files.replace(nameOf(image.id()), StateCodec.encode(stored), false);
        };
    files.warnings().ifPossible(() -> files.exclusively(write));
    read.put(image.id(), Optional.of(stored.toImage(image.id())));
  }

  private static String nameOf(Digest id) {
    return DIRECTORY + "/" + StateFiles.nameFor(id) + ".json";
  }
}
