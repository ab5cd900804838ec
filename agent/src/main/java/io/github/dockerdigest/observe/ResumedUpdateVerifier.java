package io.github.dockerdigest.observe;

import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.RollbackHistory;
import io.github.dockerdigest.plan.Update;
import io.github.dockerdigest.resolve.ImageResolver;
import io.github.dockerdigest.resolve.Platforms;
import io.github.dockerdigest.state.State;
import java.time.Duration;
import java.util.Optional;

/** Checks an interrupted update against the setting {@code verify}, which may have changed. */
public record ResumedUpdateVerifier(Observer observer) {
  /** Workloads may be down meanwhile. The registry is only asked if no stored signature counts. */
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  /** Throws unless all new content of the update is known to have the signature that it needs. */
  public void requireSigned(Update update) {
    ResumedUpdateVerifier limited =
        new ResumedUpdateVerifier(observer.until(Deadline.after(TIMEOUT)));
    for (Update.ImageChange change : update.images()) {
      change.deploys().forEach(version -> limited.requireVersion(change.image(), version));
    }
    update.workloads().stream()
        .flatMap(workload -> workload.dependencyImages().stream())
        .filter(image -> observer.open(image).requiresSignature())
        .forEach(image -> limited.requireDependency(image, update));
  }

  private void requireDependency(Reference image, Update update) {
    Optional<LocalImage> kept =
        update.retagOf(image).flatMap(tag -> observer.images().describeOrRecall(tag.to()));
    new LocalTagVerifier(observer)
        .requireSigned(
            "a new Compose dependency",
            image,
            kept.or(() -> observer.images().find(image.localName(), null)),
            "");
  }

  private void requireVersion(Reference image, ImageVersion version) {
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
