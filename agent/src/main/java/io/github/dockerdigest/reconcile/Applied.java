package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.plan.ImagePlan;
import java.util.List;
import java.util.stream.Stream;

/**
 * The plan that was executed last for an image, and its outcome.
 *
 * @param otherImages the results for the other images of the same update
 */
public record Applied(ImagePlan plan, Outcome outcome, List<Applied> otherImages) {
  /** This image and its companions. */
  public Stream<Applied> all() {
    return Stream.concat(Stream.of(this), otherImages.stream());
  }
}
