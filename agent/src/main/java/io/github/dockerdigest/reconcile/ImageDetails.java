package io.github.dockerdigest.reconcile;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.ImagePlan;
import org.jspecify.annotations.Nullable;

/**
 * More fields of an {@link ImageReport}. They are public, as JSON.
 *
 * @param runningTag the tag whose content the workloads still run, while this tag's is held
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ImageDetails(@Nullable String runningTag) {
  static final ImageDetails NONE = new ImageDetails(null);

  static ImageDetails of(ImagePlan plan) {
    return new ImageDetails(plan.runningTag().map(Reference::tag).orElse(null));
  }
}
