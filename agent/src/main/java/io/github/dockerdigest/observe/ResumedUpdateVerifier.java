package io.github.dockerdigest.observe;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.RollbackHistory;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.resolve.ImageResolver;
import io.github.dockerdigest.resolve.Platforms;
import io.github.dockerdigest.state.State;

/** Checks an interrupted update against the setting {@code verify}, which may have changed. */
public record ResumedUpdateVerifier(Observer observer) {
  /** Throws if the update deploys new content without a valid signature. */
  public void requireSigned(Update update) {
    update.images().forEach(each -> each.deploys().forEach(next -> require(each.image(), next)));
  }

  private void require(Reference image, ImageVersion version) {
    ImageResolver resolver = observer.open(image);
    if (resolver.requiresSignature()
        && !RollbackHistory.of(image, state().history().readable()).hasRun(version.digest())) {
      Platforms platforms = Platforms.only(version.content().platform());
      resolver.requireSigned(signedDigestOf(image, version, resolver), platforms);
    }
  }

  /** The registry may have the same content under a newer digest, and only that may be signed. */
  private Digest signedDigestOf(Reference image, ImageVersion version, ImageResolver resolver) {
    Digest latest = state().images().get(image).tag().lastAnswer();
    Platform platform = version.content().platform();
    return latest != null
            && resolver.knownSignature(version.digest()).isEmpty()
            && resolver.knownSignature(latest).isPresent()
            && resolver.images().select(latest, platform).version().sameAs(version)
        ? latest
        : version.digest();
  }

  private State state() {
    return observer.resolver().state();
  }
}
