package io.github.dockerdigest.puppet;

import io.github.dockerdigest.observe.Observer;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.spec.PolicySettings;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.workload.NewTags;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The plans of the resources that were in sync when the Puppet run began.
 *
 * @param lastEvent the time of the Docker engine's latest event before the plans were made
 * @param settings the settings that the plans were made with
 * @param warnings for each resource whose local tag the prefetch has repaired
 */
public record Prefetch(
    Map<Resource, ImagePlan> inSync,
    Instant lastEvent,
    @Nullable PolicySettings settings,
    Map<Resource, String> warnings) {
  public static final Prefetch NONE = new Prefetch(Map.of(), Instant.EPOCH, null, Map.of());

  /**
   * Empty if anything that the plan depends on has changed since, for example through an earlier
   * resource.
   */
  Optional<ImagePlan> planOf(Resource resource, Observer observer, State state) {
    return Optional.ofNullable(inSync.get(resource))
        .filter(plan -> observer.settings().equals(settings))
        .filter(
            plan ->
                hasSameQuarantineAndRetry(
                    plan.observed().record(), state.images().get(resource.image())))
        // A start script or a Compose file may name the image by now.
        .filter(plan -> NewTags.candidates(plan.spec(), plan.observed().inventory()).isEmpty())
        .filter(plan -> !observer.engine().changedSince(lastEvent));
  }

  private static boolean hasSameQuarantineAndRetry(ImageRecord before, ImageRecord now) {
    return before.quarantine().equals(now.quarantine())
        && before.deployed().retry().equals(now.deployed().retry());
  }
}
