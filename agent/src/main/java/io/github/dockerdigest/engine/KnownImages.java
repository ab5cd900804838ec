package io.github.dockerdigest.engine;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.LocalImage;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The last inspect of each name. The containerd store takes ten times as long over one as the
 * classic store, which is most of a run in which nothing has changed.
 */
final class KnownImages {
  private static final int LIMIT = 2000;

  private final Map<Reference, LocalImage> byName = new ConcurrentHashMap<>();

  Optional<LocalImage> get(Reference name, Digest id) {
    return Optional.ofNullable(byName.get(name)).filter(image -> image.id().equals(id));
  }

  void put(Reference name, LocalImage image) {
    if (byName.size() >= LIMIT) {
      byName.clear();
    }
    byName.put(name, image);
  }
}
