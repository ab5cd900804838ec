package io.github.dockerdigest.observe;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.Signature;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.resolve.ImageResolver;
import io.github.dockerdigest.resolve.Platforms;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Enforces the signature rules of the setting {@code verify} for a workload that starts from a
 * local tag which no plan has checked. That is a systemd unit that restarts with another, a Compose
 * service or job that another depends on, or a workload that is started again after a failure.
 */
public record LocalTagVerifier(Observer observer) {
  /**
   * Throws unless the tag's image is signed, or has the same {@link Content} as before.
   *
   * @param what names the workload
   * @param ran the id of the image that the workload ran before; null if it has not run
   */
  void require(String what, Reference tag, @Nullable Digest ran) {
    if (needsSignature(tag, ran)) {
      String orRetag =
          ran == null
              ? ""
              : ", or run `docker tag %s %s`".formatted(ran.abbreviated(), tag.familiar());
      requireSigned(what, tag, observer.images().find(tag.localName(), null), orRetag);
    }
  }

  /** Throws unless {@code local}, the image that the tag has, is signed. */
  void requireSigned(String what, Reference tag, Optional<LocalImage> local, String otherRemedy) {
    if (local.filter(image -> isSigned(image, tag)).isEmpty()) {
      String name = tag.familiar();
      String problem =
          local.isEmpty()
              ? "is missing and needs a signature; declare the image in Puppet, or run"
              : "has content without a valid signature; sign it, and run";
      throw new AgentException(
          ErrorCode.UNVERIFIED,
          "will not start %s from the local tag %s, which %s `docker-digest sync %s`%s"
              .formatted(what, name, problem, name, otherRemedy));
    }
  }

  /**
   * Like {@link #require}, but first tries to keep the workload on the image that it ran, by {@link
   * Workload#retaggedTo}. That is also done if the signature cannot be checked.
   */
  public Workload withSafeTag(Workload workload, @Nullable Digest ran) {
    Reference tag = workload.image();
    if ((tag.digest() != null && ran != null)
        || !needsSignature(tag, ran)
        || observer
            .images()
            .find(tag.localName(), null)
            .filter(image -> isKnownSigned(image, tag))
            .isPresent()) {
      return workload;
    }
    // On the containerd store, a build under the tag deletes even an image that is in use.
    if (ran != null && observer.engine().images().find(ran).isPresent()) {
      return workload.retaggedTo(ran);
    }
    throw new AgentException(
        ErrorCode.UNVERIFIED,
        "will not start %s from the local tag %s, which is not known to be signed, and the image that it ran is gone; sign it, and run `docker-digest sync %2$s`"
            .formatted(workload, tag.familiar()));
  }

  /** False also if the signature cannot be checked, as in an outage or with an invalid rule. */
  boolean isKnownSigned(LocalImage image, Reference tag) {
    try {
      return isSigned(image, tag);
    } catch (AgentException unknown) {
      LoggerFactory.getLogger(LocalTagVerifier.class)
          .debug("{} counts as unsigned: {}", tag, unknown.getMessage());
      return false;
    }
  }

  private boolean needsSignature(Reference tag, @Nullable Digest ran) {
    return observer.open(tag).requiresSignature()
        && (ran == null || !observer.images().haveSameContent(ran, tag.localName()));
  }

  private boolean isSigned(LocalImage image, Reference tag) {
    ImageResolver resolver = observer.open(tag);
    Platforms own = Platforms.only(image.content().platform());
    return image.digestsIn(tag.repository()).stream()
        .flatMap(digest -> resolver.signature(digest, own).stream())
        .anyMatch(Signature::verified);
  }
}
