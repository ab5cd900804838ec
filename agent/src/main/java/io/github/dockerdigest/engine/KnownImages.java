package io.github.dockerdigest.engine;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.LocalImage;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Caches the last {@code docker inspect} output for each image name. With Docker's containerd image
 * store that call is ten times slower than with the older store, and would dominate a run in which
 * nothing has changed.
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
