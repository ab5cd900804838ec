package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageTree;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.PlatformImage;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.state.ManifestCache;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The engine's images, with the exact content that the containerd store does not show. */
public final class HostImages {
  private final Engine engine;
  private final ImageTree cached;

  public HostImages(Engine engine, ManifestCache documents) {
    Function<Digest, byte[]> document =
        digest ->
            documents
                .get(digest)
                .orElseThrow(
                    () -> new AgentException(ErrorKind.NOT_FOUND, digest + " is not cached"));
    this.engine = engine;
    this.cached = new ImageTree(document, blob -> document.apply(blob.digest()));
  }

  /** By name or id. */
  public Optional<LocalImage> find(Object name, @Nullable Platform wanted) {
    return engine.images().find(name, wanted).map(image -> exact(image, wanted));
  }

  /** Cheaper where {@code containers}, just listed, were made from that name. */
  public Optional<LocalImage> find(
      Reference name, @Nullable Platform wanted, List<Container> containers) {
    return engine.images().find(name, wanted, containers).map(image -> exact(image, wanted));
  }

  /** Whether the container has this label from its image, and not from whoever made it. */
  boolean handsDown(String label, Container container) {
    return find(container.imageId(), null)
        .map(image -> Json.text(image.defaults().path("Labels").path(label)))
        .filter(container.label(label)::equals)
        .isPresent();
  }

  /** Each by name or id. False if they differ in id, and either is not on the host. */
  boolean haveSameContent(Object one, Object other) {
    if (one instanceof Digest && one.equals(other)) {
      return true;
    }
    Optional<LocalImage> first = find(one, null);
    return first.isPresent()
        && find(other, null)
            .filter(second -> second.content().sameAs(first.get().content()))
            .isPresent();
  }

  /** On that store the id is a top-level digest, so cached documents lead from it to the config. */
  public LocalImage exact(LocalImage image, @Nullable Platform wanted) {
    if (image.content().config() != null) {
      return image;
    }
    try {
      PlatformImage known = cached.select(image.id(), image.platformOr(wanted));
      return image.blank() || known.content().sameAs(image.content())
          ? image.with(known.content(), known.defaults())
          : image;
    } catch (AgentException notCached) {
      return image;
    }
  }
}
