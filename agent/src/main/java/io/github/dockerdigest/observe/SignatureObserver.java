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
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.plan.RollbackHistory;
import io.github.dockerdigest.plan.Signature;
import io.github.dockerdigest.plan.Signatures;
import io.github.dockerdigest.plan.UsedImages;
import io.github.dockerdigest.resolve.ImageResolver;
import io.github.dockerdigest.resolve.Platforms;
import io.github.dockerdigest.spec.ImageSpec.Origin;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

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
    if (observed.spec().origin() == Origin.PROBATION || !resolver.requiresSignature()) {
      return Signatures.NOT_REQUIRED;
    }
    if (observed.spec().isRollback()) {
      return new Signatures(false, false, Map.of(), null, isTagUntrusted());
    }
    AgentException failure = null;
    try {
      check(Planner.plan(observed));
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException error) {
      failure = error.code() == ErrorCode.NOT_CACHED ? null : error;
    }
    boolean mayDeploy =
        checked.values().stream().anyMatch(Signature::verified)
            || observed.constraints().declaredRanBefore();
    return new Signatures(
        true, resolver.acceptsKeyless(), checked, failure, mayDeploy && isTagUntrusted());
  }

  private void check(ImagePlan plan) {
    ImagePlan.TagPlan tag = plan.tag();
    Digest local = tag.localDigest();
    if (local != null) {
      Optional<Digest> sameContent =
          Optional.ofNullable(tag.remoteDigest())
              .filter(any -> tag.decision().reason() == Reason.SAME_CONTENT);
      resolver
          .knownSignature(local)
          .or(() -> sameContent.flatMap(resolver::knownSignature))
          .ifPresent(known -> checked.put(local, known));
    }
    for (ImageVersion version : Signatures.neededForTag(plan)) {
      Platforms platforms =
          observer.platformsToPull(plan.spec(), tag.local() == null ? null : tag.platform());
      checked.put(version.digest(), orRollback(signatureOf(version, plan, platforms)));
    }
    for (ImageVersion version : Signatures.neededForServices(observed)) {
      Platforms platforms = Platforms.eachOf(observer.engine().swarm().nodes().platforms());
      checked.merge(
          version.digest(),
          orRollback(resolver.signature(version.digest(), platforms).orElseThrow()),
          (one, other) -> one.verified() ? other : one);
    }
  }

  /** Puppet may declare a digest that has run here, also if its image has been removed since. */
  private Signature orRollback(Signature signature) {
    Digest digest = signature.digest();
    return !signature.verified()
            && digest.equals(observed.spec().ensure().digest())
            && RollbackHistory.of(
                    observed.spec().image(), observer.resolver().state().history().readable())
                .hasRun(digest)
        ? new Signature(digest, true, "it needs no signature, as it has run on this host")
        : signature;
  }

  /** A Puppet resource observes only the containers that it names, so all are listed here. */
  private boolean isTagUntrusted() {
    return Optional.ofNullable(observed.tag())
        .map(ObservedImage.ObservedTag::local)
        .filter(local -> !new UsedImages(observed).includes(local))
        .filter(
            local -> !new LocalTagVerifier(observer).isKnownSigned(local, observed.spec().image()))
        .filter(
            local ->
                observer.engine().containers().list().stream()
                    .noneMatch(each -> each.imageId().equals(local.id()) && !each.neverStarted()))
        .isPresent();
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
