package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;

/**
 * Whether a digest has a signature that the setting {@code verify} accepts.
 *
 * @param detail "signed by key shop.pub", "signed by IDENTITY (ISSUER)", or why no signature is
 *     accepted
 */
public record Signature(Digest digest, boolean verified, String detail) {
  /** The error for a caller that cannot go on without a signature. */
  public AgentException refusal(Reference image) {
    return new AgentException(
        ErrorCode.UNVERIFIED,
        "cannot verify %s: %s; sign it with cosign, or correct the setting verify"
            .formatted(image.pinnedTo(digest).familiar(), detail));
  }
}
