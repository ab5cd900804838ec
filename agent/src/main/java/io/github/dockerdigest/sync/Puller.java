package io.github.dockerdigest.sync;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.PlatformImage;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.LocalImage;
import java.util.Optional;

/** Gets decided content onto the host: by digest, and verified, before any tag moves. */
final class Puller {
  private static final int ATTEMPTS = 2;

  private final Host host;
  private final Assessment assessment;
  private final Goal goal;

  Puller(Host host, Assessment assessment) {
    this.host = host;
    this.assessment = assessment;
    this.goal = assessment.goal();
  }

  /** Fails unless the registry holds, now, all that the assessment wants from it. */
  void verify() {
    assessment.pull().filter(target -> present(target).isEmpty()).ifPresent(this::verified);
    verifyServices();
  }

  void verifyServices() {
    for (ServiceFinding found : assessment.servicesDue()) {
      new ServiceCheck(new Inquiry(host, goal))
          .verify(requireNonNull(found.decision().target()).digest());
    }
  }

  LocalImage fetch(ImageVersion target) {
    return present(target).orElseGet(() -> pull(target));
  }

  /** An image that is pulled by digest has no tag yet, so a prune may take it at once. */
  private LocalImage pull(ImageVersion target) {
    PlatformImage verified = verified(target);
    Reference source = sourceOf(verified);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      host.engine()
          .images()
          .pull(
              source,
              verified.platform(),
              host.remote().credentialsForEngine(goal.repository(), goal.login()),
              host.options().pullTimeout(),
              host.progress());
      Optional<LocalImage> pulled = present(source, target);
      if (pulled.isPresent()) {
        host.keeper().notePulled(goal.image(), pulled.get().id());
        return pulled.get();
      }
    }
    throw new AgentException(
        ErrorKind.BAD_RESPONSE,
        "the engine reported a pull of %s, but does not have that content for %s; see its log and its mirrors"
            .formatted(source.familiar(), target.content().platform()));
  }

  private PlatformImage verified(ImageVersion target) {
    Platform current = assessment.tag().local() == null ? null : assessment.tag().platform();
    return host.resolver()
        .open(goal.image(), goal.login())
        .verify(target.digest(), host.platformsToPull(goal, current))
        .get(0);
  }

  /**
   * The classic store gives an index's digest to one image, and refuses it to a second platform.
   */
  private Reference sourceOf(PlatformImage image) {
    Reference top = goal.repository().at(image.version().digest());
    boolean taken =
        host.engine().info().store().idIsConfigDigest()
            && host.engine().images().find(top).isPresent();
    return taken ? goal.repository().at(image.manifestDigest()) : top;
  }

  private Optional<LocalImage> present(ImageVersion target) {
    return present(goal.repository().at(target.digest()), target);
  }

  private Optional<LocalImage> present(Reference name, ImageVersion target) {
    return host.images()
        .find(name, target.content().platform())
        .filter(image -> image.content().sameAs(target.content()));
  }
}
