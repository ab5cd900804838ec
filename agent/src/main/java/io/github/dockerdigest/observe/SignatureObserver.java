package io.github.dockerdigest.observe;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.ObservedImage;
import io.github.dockerdigest.plan.Planner;
import io.github.dockerdigest.plan.RollbackTarget;
import io.github.dockerdigest.plan.Signature;
import io.github.dockerdigest.plan.Signatures;
import io.github.dockerdigest.resolve.ImageResolver;
import io.github.dockerdigest.resolve.Platforms;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** Checks the signatures of the image versions that a plan may deploy, and of no others. */
final class SignatureObserver {
  private final Observer observer;
  private final ObservedImage observed;
  private final ImageResolver resolver;
  private final Map<Digest, Signature> checked = new HashMap<>();

  SignatureObserver(Observer observer, ObservedImage observed, ImageResolver resolver) {
    this.observer = observer;
    this.observed = observed;
    this.resolver = resolver;
  }

  Signatures observe() {
    if (observed.spec().isRollback()) {
      return Signatures.NOT_REQUIRED;
    }
    try {
      if (!resolver.requiresSignature()) {
        return Signatures.NOT_REQUIRED;
      }
      check(Planner.plan(observed));
      return new Signatures(true, checked, null);
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException error) {
      return new Signatures(true, checked, error.code() == ErrorCode.NOT_CACHED ? null : error);
    }
  }

  private void check(ImagePlan plan) {
    ImagePlan.TagPlan tag = plan.tag();
    Optional.ofNullable(tag.localDigest())
        .flatMap(resolver::knownSignature)
        .ifPresent(known -> checked.put(known.digest(), known));
    for (ImageVersion version : Signatures.neededForTag(plan)) {
      Platforms platforms =
          observer.platformsToPull(plan.spec(), tag.local() == null ? null : tag.platform());
      checked.put(version.digest(), signatureOf(version, plan, platforms));
    }
    if (checked.values().stream().anyMatch(Signature::verified)
        && RollbackTarget.isTagUnused(plan)) {
      tag.localVersion().ifPresent(local -> checkIfPossible(local, plan));
    }
    for (ImageVersion version : Signatures.neededForServices(observed)) {
      Platforms platforms = Platforms.eachOf(observer.engine().swarm().nodes().platforms());
      checked.merge(
          version.digest(),
          resolver.signature(version.digest(), platforms).orElseThrow(),
          (one, other) -> one.verified() ? other : one);
    }
  }

  /** For a version that a rollback could return to. The registry may have deleted it. */
  private void checkIfPossible(ImageVersion version, ImagePlan plan) {
    try {
      checked.computeIfAbsent(
          version.digest(),
          any -> signatureOf(version, plan, Platforms.only(plan.tag().platform())));
    } catch (AgentException unknown) {
      LoggerFactory.getLogger(SignatureObserver.class)
          .debug("{} counts as unsigned: {}", version.digest(), unknown.getMessage());
    }
  }

  /**
   * The registry may have the local image's {@link Content} under a newer digest, and only that
   * digest may be signed.
   */
  private Signature signatureOf(ImageVersion version, ImagePlan plan, Platforms platforms) {
    Optional<Signature> ofSameContent =
        Optional.ofNullable(observed.tag())
            .map(tag -> tag.upstream().offered())
            .filter(
                offered ->
                    offered.sameAs(version)
                        && plan.tag().localVersion().equals(Optional.of(version)))
            .flatMap(offered -> resolver.signature(offered.digest(), platforms))
            .filter(Signature::verified);
    if (ofSameContent.isPresent()) {
      return ofSameContent.get();
    }
    return plan.tag().localDigest() == null
            && plan.tag().localVersion().equals(Optional.of(version))
        ? new Signature(
            version.digest(), false, "it did not come from the registry, so it has no signature")
        : resolver.signature(version.digest(), platforms).orElseThrow();
  }
}
