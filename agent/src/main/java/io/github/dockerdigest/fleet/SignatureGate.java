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
 * Checks each answer again before a catalog gets it, so that a removed key stops counting at once.
 * An answer whose signer still counts costs no request.
 */
final class SignatureGate {
  /** Each compilation would otherwise ask the registry again. */
  private static final Duration RETRY = Duration.ofSeconds(30);

  private record Refusal(AgentException failure, Deadline expiry) {}

  private final Map<Reference, Refusal> refusals = new ConcurrentHashMap<>();

  /** Why the image must not be given out, if so. Without a digest, the tag's own is checked. */
  Optional<AgentException> refusal(Sources sources, Reference image) {
    ImageResolver lookup = sources.resolver().get().open(image);
    if (!lookup.requiresSignature()) {
      return Optional.empty();
    }
    Digest digest = image.digest();
    refusals.values().removeIf(refusal -> refusal.expiry().passed());
    Refusal recent = refusals.get(image);
    if (recent != null && (digest == null || lookup.knownSignature(digest).isEmpty())) {
      return Optional.of(recent.failure());
    }
    try {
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
