package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.LocalImage;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The local images that the agent has deployed under a tag, or that the tag's containers have run.
 * The tag itself may have another image, which someone has pulled by hand.
 */
public record UsedImages(ObservedImage observed) {
  public boolean includes(LocalImage image) {
    return image.id().equals(deployed())
        || all().anyMatch(used -> used.content().sameAs(image.content()));
  }

  /**
   * The id of the image that was in use last, and is not quarantined; null if there is none. A
   * stopped container counts least, as it may be months old.
   */
  @Nullable Digest lastId() {
    return firstId(Stream.concat(ofContainers(each -> !each.stopped()), ofUpdatedWorkloads()))
        .or(() -> Optional.ofNullable(deployed()))
        .or(() -> firstId(all()))
        .orElse(null);
  }

  /** The digest of {@link #lastId}; null if no workload has that image. */
  @Nullable Digest lastDigest() {
    Digest id = lastId();
    return all()
        .filter(image -> image.id().equals(id))
        .findFirst()
        .map(image -> observed.versionOf(image).digest())
        .orElse(null);
  }

  private Optional<Digest> firstId(Stream<LocalImage> images) {
    return images
        .filter(image -> !observed.record().quarantines(image.content()))
        .map(LocalImage::id)
        .findFirst();
  }

  private Stream<LocalImage> all() {
    return Stream.concat(ofContainers(each -> !each.neverStarted()), ofUpdatedWorkloads());
  }

  private Stream<LocalImage> ofContainers(Predicate<Container> counts) {
    return observed.containers().stream()
        .filter(each -> counts.test(each.container()))
        .flatMap(each -> Stream.ofNullable(each.image()));
  }

  /** A crash may have removed their containers. */
  private Stream<LocalImage> ofUpdatedWorkloads() {
    return observed.health().stream().flatMap(each -> Stream.ofNullable(each.image()));
  }

  private @Nullable Digest deployed() {
    return observed.record().deployed().last().tagged();
  }
}
