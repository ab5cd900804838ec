package io.github.dockerdigest.plan;

import static io.github.dockerdigest.plan.Decision.held;
import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.spec.Approval;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.PuppetSpec;
import io.github.dockerdigest.spec.UpdatePolicy;
import io.github.dockerdigest.spec.Window;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rules that can hold new content back, at one moment on one host.
 *
 * @param staged whether a staged rollout chose {@code ensure}. A digest that the user chose ignores
 *     the window and needs no approval; a digest from a rollout does not
 * @param minAge how long ago this host must have first seen new content, including the host's splay
 * @param window the maintenance window
 * @param freeze the active freeze that ends last; null if none is active
 * @param failedPins the quarantined content that has failed while Puppet declared it by digest
 */
public record Holds(
    Ensure ensure,
    boolean staged,
    Duration minAge,
    Window window,
    @Nullable Freeze freeze,
    Approval approval,
    List<ImageVersion> quarantine,
    List<ImageVersion> failedPins,
    Retry retry,
    Constraints constraints,
    ZonedDateTime now) {

  public static Holds of(
      ImageSpec spec, ImageRecord record, ObservedImage.Host host, Constraints constraints) {
    UpdatePolicy policy = spec.policy();
    PuppetSpec puppet = spec.puppet();
    boolean urgent = constraints.intervention().urgent();
    Stream<Freeze> planned =
        policy.get(PolicyKey.FREEZE).stream()
            .flatMap(range -> range.endIfActive(host.now()).stream())
            .map(end -> new Freeze(null, end, "", null));
    return new Holds(
        spec.ensure(),
        puppet != null && puppet.staged(),
        urgent
            ? Duration.ZERO
            : policy
                .get(PolicyKey.MIN_AGE)
                .plus(splay(policy.get(PolicyKey.SPLAY), host.identity())),
        urgent ? Window.ALWAYS : policy.get(PolicyKey.WINDOW),
        Stream.concat(planned, constraints.controls().freezes().stream())
            .max(Comparator.comparing(Freeze::until))
            .orElse(null),
        policy.get(PolicyKey.APPROVAL),
        record.quarantine(),
        record.deployed().failedPins(),
        urgent ? Retry.NONE : record.deployed().retry(),
        constraints,
        host.now());
  }

  /** A fraction of {@code limit} that is always the same for one host. */
  static Duration splay(Duration limit, String host) {
    double fraction = Long.parseLong(Digest.of(host).abbreviated(), 16) / 0x1p48;
    return Duration.ofSeconds((long) (limit.toSeconds() * fraction));
  }

  /**
   * Chooses what to deploy, if the tag has other content than {@code deployed}.
   *
   * @param candidates from {@link Candidates#after}; the last is what the tag has now
   */
  public Decision decide(@Nullable Content deployed, List<Candidate> candidates) {
    Candidate newest = candidates.get(candidates.size() - 1);
    ImageVersion latest = newest.version();
    String change = Difference.inContent(deployed, latest.content()) + "; ";
    if (!ensure.is(Ensure.State.LATEST)) {
      return held(Reason.DECLARED, change + "Puppet says ensure => " + ensure, latest, null);
    }
    if (quarantines(latest)) {
      return held(Reason.QUARANTINED, change + "quarantined until the tag moves on", latest, null);
    }
    Optional<ImageVersion> chosen = choose(candidates);
    if (chosen.isPresent()) {
      return decide(deployed, chosen.get(), true);
    }
    Instant oldEnough = oldEnoughAt(newest).truncatedTo(ChronoUnit.SECONDS);
    return strictHold(latest, true)
        .orElse(held(Reason.MIN_AGE, "too young until " + oldEnough, latest, oldEnough))
        .withDetailPrefix(change);
  }

  /** The newest candidate that is old enough. One that is approved comes before newer ones. */
  Optional<ImageVersion> choose(List<Candidate> candidates) {
    List<ImageVersion> oldEnough =
        candidates.stream()
            .filter(candidate -> !oldEnoughAt(candidate).isAfter(now.toInstant()))
            .map(Candidate::version)
            .toList();
    return oldEnough.stream()
        .reduce((older, newer) -> needsApproval(newer) && !needsApproval(older) ? older : newer);
  }

  /**
   * Decides on a pinned digest that has other content than {@code deployed}. A pinned digest
   * overrides the quarantine until it has failed while pinned.
   */
  Decision decide(@Nullable Content deployed, ImageVersion pinned) {
    return forbids(pinned)
        ? held(
            Reason.QUARANTINED,
            Difference.inContent(deployed, pinned.content())
                + "; quarantined until another digest is declared",
            pinned,
            null)
        : decide(deployed, pinned, staged);
  }

  /** Why stale containers may not be restarted on {@code version}, which the local tag has. */
  Optional<Decision> onRestart(ImageVersion version) {
    return forbids(version)
        ? Optional.of(
            held(Reason.QUARANTINED, "the local tag's content is quarantined", version, null))
        : hold(version, staged || !ensure.is(Ensure.State.DIGEST))
            .map(
                hold ->
                    hold.withDetailPrefix(
                        hold.reason() == Reason.UNSIGNED
                            ? "restarts wait for the local image: "
                            : "restarts wait: "));
  }

  /** Whether a quarantine applies. For a pinned digest, only {@code failedPins} count. */
  boolean forbids(ImageVersion version) {
    return ensure.is(Ensure.State.DIGEST)
        ? failedPins.stream().anyMatch(version::sameAs)
        : quarantines(version);
  }

  public boolean quarantines(ImageVersion version) {
    return quarantine.stream().anyMatch(version::sameAs);
  }

  /** The hold on content that needs a signature, and has none. */
  Optional<Decision> unsigned(ImageVersion version) {
    return constraints
        .signatures()
        .whyUnverified(version)
        .filter(any -> !isRollbackTo(version))
        .map(why -> held(Reason.UNSIGNED, why, version, null));
  }

  private Decision decide(@Nullable Content deployed, ImageVersion version, boolean automatic) {
    Decision deploy = Decision.outdated(deployed, version);
    return hold(version, automatic)
        .map(hold -> hold.withDetailPrefix(deploy.detail() + "; "))
        .orElseGet(() -> constraints.signatures().explain(deploy));
  }

  /** {@code automatic} is false for a digest that the user chose. */
  private Optional<Decision> hold(ImageVersion version, boolean automatic) {
    return strictHold(version, automatic)
        .or(() -> delay(version, automatic))
        .or(
            () ->
                Optional.ofNullable(constraints.groupHold())
                    .map(
                        hold -> held(requireNonNull(hold.reason()), hold.detail(), version, null)));
  }

  /** The holds that {@code --now} does not override. None of them applies to a rollback. */
  private Optional<Decision> strictHold(ImageVersion version, boolean automatic) {
    if (isRollbackTo(version)) {
      return Optional.empty();
    }
    return unsigned(version)
        .or(
            () ->
                Optional.ofNullable(freeze)
                    .map(active -> held(Reason.FROZEN, active.describe(), version, active.until())))
        .or(
            () ->
                Optional.of(held(Reason.APPROVAL, "waits for approval", version, null))
                    .filter(any -> automatic && needsApproval(version)));
  }

  /** The holds that {@code --now} overrides, other than the minimum age. */
  private Optional<Decision> delay(ImageVersion version, boolean automatic) {
    if (retry.holds(version.content(), now.toInstant())) {
      return Optional.of(
          held(
              Reason.RETRY,
              "the last update failed, and is tried again after " + retry.at(),
              version,
              retry.at()));
    }
    return automatic && !window.isOpenAt(now)
        ? Optional.of(
            held(
                Reason.WINDOW,
                "outside the window " + window,
                version,
                window.nextOpening(now).orElse(null)))
        : Optional.empty();
  }

  /**
   * Whether deploying {@code version} is a rollback to the digest in {@code ensure}. The digests
   * are compared because {@code version} may be other content, which the local tag has.
   */
  private boolean isRollbackTo(ImageVersion version) {
    return constraints.declaredRanBefore() && version.digest().equals(ensure.digest());
  }

  private boolean needsApproval(ImageVersion version) {
    return approval == Approval.MANUAL && !constraints.controls().approves(version);
  }

  private Instant oldEnoughAt(Candidate candidate) {
    return candidate.firstSeen().plus(minAge);
  }
}
