package io.github.dockerdigest.plan;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.PuppetSpec;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the signatures of an image's versions. A digest that was not checked counts as
 * unsigned.
 *
 * @param required whether a {@code verify} rule covers the image
 * @param keyless whether that rule accepts a signature without a key
 * @param error why a digest could not be checked
 * @param untrustedTag whether the local tag has an image that lacks a required signature, and is
 *     none of the {@link UsedImages}. A rollback checks no signature, so that image must not be
 *     kept or recorded as a previous one. Only set if the run may move the tag
 */
public record Signatures(
    boolean required,
    boolean keyless,
    Map<Digest, Signature> checked,
    @Nullable AgentException error,
    boolean untrustedTag) {
  public static final Signatures NOT_REQUIRED = new Signatures(false, false, Map.of(), null, false);

  /** Empty if the version may be deployed. */
  Optional<String> whyUnverified(ImageVersion version) {
    Signature signature = checked.get(version.digest());
    if (!required || (signature != null && signature.verified())) {
      return Optional.empty();
    }
    if (signature != null) {
      return Optional.of(signature.detail());
    }
    return Optional.of(
        error == null
            ? "no valid signature is known; `docker-digest check` asks the registry"
            : "its signature could not be checked");
  }

  /** Null if the check itself has failed. */
  @Nullable String commandToSign(Reference digest) {
    return error == null
        ? "cosign sign " + (keyless ? "" : "--key cosign.key ") + digest.familiar()
        : null;
  }

  /** Says which key or identity has signed the digest. */
  public Optional<String> signer(@Nullable Digest digest) {
    return Optional.ofNullable(digest)
        .map(checked::get)
        .filter(Signature::verified)
        .map(Signature::detail);
  }

  /** For content that is deployed already, whose signature a run does not look up. */
  public Optional<String> signerOrHint(@Nullable Digest digest) {
    return signer(digest)
        .or(
            () ->
                Optional.of("no valid signature is known, see `docker-digest doctor`")
                    .filter(any -> required && error == null));
  }

  /** Adds the signer to a decision that deploys something. */
  Decision explain(Decision decision) {
    return signer(requireNonNull(decision.target()).digest())
        .map(decision::because)
        .orElse(decision);
  }

  /**
   * The versions whose signatures must be checked: those that the tag may get, or that containers
   * may be restarted on. Empty if everything is up to date.
   */
  public static List<ImageVersion> neededForTag(ImagePlan plan) {
    ObservedImage observed = plan.observed();
    Stream<ImageVersion> waiting =
        Stream.of(observed.tag(), observed.untagged())
            .filter(Objects::nonNull)
            .flatMap(
                tag ->
                    waitingIn(
                        observed,
                        tag.upstream(),
                        tag.local() == null ? null : tag.local().content()));
    PuppetSpec puppet = plan.spec().puppet();
    ImageVersion announced = puppet == null ? null : puppet.announced();
    boolean usesLocal =
        plan.containers().stream()
                .anyMatch(each -> each.awaitsRestart() || (each.stale() && each.due()))
            || new AwaitedJobs(plan).haveNewContent()
            || observed.health().stream()
                .anyMatch(each -> each.verdict() != WorkloadHealth.Verdict.OK)
            || plan.spec().localTags().stream()
                .anyMatch(
                    name ->
                        plan.tag()
                            .localVersion()
                            .filter(
                                version ->
                                    !version.content().sameAs(observed.localTags().get(name)))
                            .isPresent());
    Stream<ImageVersion> local =
        plan.tag().localVersion().stream()
            .filter(version -> usesLocal || (announced != null && !announced.sameAs(version)));
    return Stream.concat(waiting, local).distinct().toList();
  }

  /** Like {@link #neededForTag}, for the swarm services. */
  public static List<ImageVersion> neededForServices(ObservedImage observed) {
    return observed.services().stream()
        .flatMap(
            each ->
                waitingIn(
                    observed,
                    each.upstream(),
                    each.running() == null ? null : each.running().content()))
        .distinct()
        .toList();
  }

  /** The registry's latest version, and an older one if only that has reached the minimum age. */
  private static Stream<ImageVersion> waitingIn(
      ObservedImage observed, Upstream upstream, @Nullable Content deployed) {
    if (!upstream.differsFrom(deployed)) {
      return Stream.empty();
    }
    Holds holds = observed.holds();
    return Stream.concat(
            Stream.ofNullable(upstream.offered()), holds.choose(upstream.candidates()).stream())
        .filter(version -> deployed == null || !holds.forbids(version));
  }
}
