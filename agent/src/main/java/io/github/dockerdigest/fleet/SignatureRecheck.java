package io.github.dockerdigest.fleet;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.resolve.ImageResolver;
import io.github.dockerdigest.resolve.Platforms;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Checks the signature of a cached tag or digest again before a catalog gets it, so that removing a
 * trusted key takes effect at once. If the signer is still trusted, this needs no registry request.
 */
final class SignatureRecheck {
  /** How long a failed check is cached. Each compilation would otherwise ask the registry again. */
  private static final Duration RETRY = Duration.ofSeconds(30);

  private record Refusal(AgentException failure, Deadline expiry) {}

  private final Map<Reference, Refusal> refusals = new ConcurrentHashMap<>();

  /**
   * Returns the error if the image lacks a required signature. If it has no digest, the tag's
   * current digest is checked.
   */
  Optional<AgentException> refusal(Sources sources, Reference image) {
    ImageResolver lookup = sources.resolver().get().open(image);
    if (!lookup.requiresSignature()) {
      return Optional.empty();
    }
    Digest digest = image.digest();
    refusals.values().removeIf(refusal -> refusal.expiry().passed());
    Refusal recent = refusals.get(image);
    try {
      if (recent != null && (digest == null || lookup.knownSignature(digest).isEmpty())) {
        return Optional.of(recent.failure());
      }
      lookup.requireSigned(digest == null ? lookup.latest() : digest, Platforms.ALL);
      return Optional.empty();
    } catch (AgentException failure) {
      refusals.put(
          image,
          new Refusal(
              failure, Deadline.after(Collections.min(List.of(RETRY, sources.interval())))));
      return Optional.of(failure);
    }
  }
}
