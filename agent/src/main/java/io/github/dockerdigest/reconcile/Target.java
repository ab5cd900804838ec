package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.spec.ImageSpec;
import java.util.List;
import java.util.stream.Stream;

/** One row of a report: an image to reconcile, or a name whose result is already known. */
public sealed interface Target {
  /** An image to reconcile. */
  record Image(ImageSpec spec) implements Target {}

  /** An image id, or an invalid name. */
  record Reported(ImageReport report) implements Target {}

  static Stream<ImageSpec> specsOf(List<Target> targets) {
    return targets.stream()
        .flatMap(
            target -> target instanceof Image image ? Stream.of(image.spec()) : Stream.empty());
  }

  default String name() {
    return this instanceof Image image
        ? image.spec().image().toString()
        : ((Reported) this).report().image();
  }
}
