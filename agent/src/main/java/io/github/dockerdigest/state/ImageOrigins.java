package io.github.dockerdigest.state;

import com.fasterxml.jackson.databind.node.MissingNode;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.state.StoredVersion.StoredContent;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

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

  /** Trimming lists the directory, so a run does that once. */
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

  /** Adds the digests to those that the image has in other repositories. */
  public void put(Digest id, Content content, List<Reference> digests) {
    Optional<List<Reference>> before = find(id).map(LocalImage::names);
    if (before.filter(known -> known.containsAll(digests)).isPresent()) {
      return;
    }
    Stream<Reference> others =
        before.orElse(List.of()).stream()
            .filter(
                old ->
                    digests.stream()
                        .map(Reference::repository)
                        .noneMatch(old.repository()::equals));
    Stored stored =
        new Stored(Stream.concat(digests.stream(), others).toList(), StoredContent.of(content));
    Runnable write =
        () -> {
          if (!trimmed) {
            trimmed = true;
            files.trimCache(DIRECTORY, SIZE_LIMIT);
          }
          files.replace(nameOf(id), StateCodec.encode(stored), false);
        };
    files.warnings().ifPossible(() -> files.exclusively(write));
    read.put(id, Optional.of(stored.toImage(id)));
  }

  private static String nameOf(Digest id) {
    return DIRECTORY + "/" + StateFiles.nameFor(id) + ".json";
  }
}
