package io.github.dockerdigest.reconcile;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.ImagePlan;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * More fields of an {@link ImageReport}. They are public, as JSON.
 *
 * @param runningTag the tag whose content the workloads still run, while this tag's is held
 * @param newerTag the best higher version in the image's range
 */
public record ImageDetails(
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String runningTag,
    @Nullable String newerTag) {
  static final ImageDetails NONE = new ImageDetails(null, null);

  static ImageDetails of(ImagePlan plan) {
    return new ImageDetails(
        plan.runningTag().map(Reference::tag).orElse(null),
        Optional.ofNullable(plan.observed().tracking().newer())
            .map(newer -> newer.tag().tag())
            .orElse(null));
  }
}
