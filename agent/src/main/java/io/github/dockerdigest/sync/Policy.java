package io.github.dockerdigest.sync;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.plan.Timing;
import io.github.dockerdigest.state.Declared;
import io.github.dockerdigest.state.Safeguards;
import org.jspecify.annotations.Nullable;

/**
 * How an image is to be followed.
 *
 * @param platform null for that of the local image, or else the engine's
 * @param staged whether a rollout chooses the digest
 */
public record Policy(
    @Nullable Platform platform,
    Timing timing,
    Safeguards safeguards,
    String unitPrefix,
    boolean staged) {

  /** What a Puppet resource says beats the settings. */
  Policy boundBy(Declared puppet) {
    return new Policy(
        puppet.platform() == null ? platform : puppet.platform(),
        new Timing(
            requireNonNullElse(puppet.minAge(), timing.minAge()),
            requireNonNullElse(puppet.splay(), timing.splay()),
            requireNonNullElse(puppet.window(), timing.window())),
        new Safeguards(
            requireNonNullElse(puppet.healthTimeout(), safeguards.healthTimeout()),
            safeguards.settle(),
            requireNonNullElse(puppet.rollback(), safeguards.rollback()),
            safeguards.keep()),
        requireNonNullElse(puppet.unitPrefix(), unitPrefix),
        puppet.staged());
  }
}
