package io.github.dockerdigest.sync;

import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.LocalImage;
import java.util.List;
import java.util.Optional;

/**
 * The images of the containers that run. A tag can be ahead of them all, on content that has never
 * run and may be bad.
 */
record Serving(List<LocalImage> images) {

  static Serving of(List<Container> containers, Host host, Goal goal) {
    return new Serving(
        containers.stream()
            .filter(each -> !each.stopped())
            .flatMap(each -> host.images().find(each.imageId(), goal.policy().platform()).stream())
            .toList());
  }

  boolean includes(LocalImage tagged) {
    return images.stream().anyMatch(image -> image.content().sameAs(tagged.content()));
  }

  /** What runs in place of the tag's content; empty where that runs too. */
  Optional<LocalImage> insteadOf(LocalImage tagged) {
    return includes(tagged) ? Optional.empty() : images.stream().findFirst();
  }
}
