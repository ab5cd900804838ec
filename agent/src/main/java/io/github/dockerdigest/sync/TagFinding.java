package io.github.dockerdigest.sync;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.Decision;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A local tag against the registry.
 *
 * @param error why the registry gave no usable answer
 */
record TagFinding(
    @Nullable LocalImage local,
    Platform platform,
    Decision decision,
    @Nullable Digest localDigest,
    @Nullable Digest remoteDigest,
    @Nullable AgentException error) {

  /** An image that no registry gave has only its id for a digest. */
  Optional<ImageVersion> localRelease() {
    return Optional.ofNullable(local)
        .map(
            image ->
                new ImageVersion(requireNonNullElse(localDigest, image.id()), image.content()));
  }

  /** What the tag will have once the decision is carried out. */
  Optional<ImageVersion> outcome() {
    return Optional.ofNullable(decision.target()).or(this::localRelease);
  }

  TagFinding with(Decision other) {
    return new TagFinding(local, platform, other, localDigest, remoteDigest, error);
  }
}
