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

/**
 * Enforces the signature rules of the setting {@code verify} for a workload that starts from a
 * local tag which no plan has checked. That is a systemd unit that restarts with another, a
 * one-shot job of another image, or a workload that is started again after a failure.
 */
public record TagGate(Observer observer) {
  /**
   * Throws unless the tag's image is signed, or has the same {@link Content} as before.
   *
   * @param ran the id of the image that the workload ran before; null if unknown
   */
  public void require(Workload workload, @Nullable Digest ran) {
    Reference tag = workload.image();
    ImageResolver resolver = observer.open(tag);
    if (!resolver.requiresSignature()
        || (ran != null && observer.images().haveSameContent(ran, tag.localName()))) {
      return;
    }
    Optional<LocalImage> local = observer.images().find(tag.localName(), null);
    if (local.filter(image -> isSigned(image, tag, resolver)).isEmpty()) {
      throw new AgentException(
          ErrorCode.UNVERIFIED,
          "will not start %s from the local tag %s, which %s; sign and pull it, or run `docker tag %s %2$s`"
              .formatted(
                  workload,
                  tag.familiar(),
                  local.isEmpty() ? "is missing" : "has other content without a valid signature",
                  ran == null ? "IMAGE" : ran.abbreviated()));
    }
  }

  private static boolean isSigned(LocalImage image, Reference tag, ImageResolver resolver) {
    Platforms own = Platforms.only(image.content().platform());
    return image.digestsIn(tag.repository()).stream()
        .flatMap(digest -> resolver.signature(digest, own).stream())
        .anyMatch(Signature::verified);
  }
}
