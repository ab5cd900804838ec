package io.github.dockerdigest.plan;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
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
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The rules that can hold new content back, at one moment on one host.
 *
 * @param staged whether a staged rollout chose {@code ensure}; only a digest that the user chose
 *     ignores the window
 * @param minAge with this host's splay
 * @param failedPins see {@link DeployState#failedPins}
 */
public record Holds(
    Ensure ensure,
    boolean staged,
    Duration minAge,
    Window window,
    List<ImageVersion> quarantine,
    List<ImageVersion> failedPins,
    Retry retry,
    Constraints constraints,
    ZonedDateTime now) {

  public static Holds of(
      ImageSpec spec, ImageRecord record, ObservedImage.Host host, Constraints constraints) {
    UpdatePolicy policy = spec.policy();
    PuppetSpec puppet = spec.puppet();
    return new Holds(
        spec.ensure(),
        puppet != null && puppet.staged(),
        policy.get(PolicyKey.MIN_AGE).plus(splay(policy.get(PolicyKey.SPLAY), host.identity())),
        policy.get(PolicyKey.WINDOW),
        record.quarantine(),
        record.deployed().failedPins(),
        record.deployed().retry(),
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
    Candidate latest = candidates.get(candidates.size() - 1);
    String change = Difference.inContent(deployed, latest.version().content());
    if (!ensure.is(Ensure.State.LATEST)) {
      return Decision.held(Reason.DECLARED, change + "; Puppet says ensure => " + ensure);
    }
    if (quarantines(latest.version())) {
      return Decision.held(Reason.QUARANTINED, change + "; quarantined until the tag moves on");
    }
    ImageVersion chosen = choose(candidates).orElse(null);
    if (chosen == null) {
      return unsigned(latest.version(), change + "; ")
          .orElseGet(
              () ->
                  Decision.held(
                      Reason.MIN_AGE,
                      change
                          + "; too young until "
                          + oldEnoughAt(latest).truncatedTo(ChronoUnit.SECONDS)));
    }
    return delay(chosen, true, change + "; ").orElseGet(() -> deploy(deployed, chosen));
  }

  /** The newest candidate that is old enough. */
  Optional<ImageVersion> choose(List<Candidate> candidates) {
    return candidates.stream()
        .filter(candidate -> !oldEnoughAt(candidate).isAfter(now.toInstant()))
        .reduce((older, newer) -> newer)
        .map(Candidate::version);
  }

  /** Decides on a pinned digest that has other content than {@code deployed}. It gets one try. */
  Decision decide(@Nullable Content deployed, ImageVersion pinned) {
    String change = Difference.inContent(deployed, pinned.content());
    if (forbids(pinned)) {
      return Decision.held(
          Reason.QUARANTINED, change + "; quarantined until another digest is declared");
    }
    return delay(pinned, staged, change + "; ").orElseGet(() -> deploy(deployed, pinned));
  }

  /** Why stale containers may not be restarted on {@code version}, which the local tag has. */
  Optional<Decision> onRestart(ImageVersion version) {
    return forbids(version)
        ? Optional.of(Decision.held(Reason.QUARANTINED, "the local tag's content is quarantined"))
        : delay(version, staged || !ensure.is(Ensure.State.DIGEST), "restarts wait: ");
  }

  /** Whether a quarantine applies to {@code version}, given how it was chosen. */
  boolean forbids(ImageVersion version) {
    return ensure.is(Ensure.State.DIGEST)
        ? failedPins.stream().anyMatch(version::sameAs)
        : quarantines(version);
  }

  /** The hold on content that needs a signature, and has none. */
  Optional<Decision> unsigned(ImageVersion version, String prefix) {
    return constraints
        .signatures()
        .whyUnverified(version)
        .filter(any -> !constraints.restores())
        .map(why -> Decision.held(Reason.UNSIGNED, prefix + why));
  }

  private Decision deploy(@Nullable Content deployed, ImageVersion version) {
    return constraints.signatures().explain(Decision.outdated(deployed, version));
  }

  private Optional<Decision> delay(ImageVersion version, boolean windowApplies, String prefix) {
    Optional<Decision> unsigned = unsigned(version, prefix);
    if (unsigned.isPresent()) {
      return unsigned;
    }
    if (retry.holds(version.content(), now.toInstant())) {
      return Optional.of(
          Decision.held(
              Reason.RETRY,
              prefix + "the last update failed, and is tried again after " + retry.at()));
    }
    return windowApplies && !window.isOpenAt(now)
        ? Optional.of(Decision.held(Reason.WINDOW, prefix + "outside the window " + window))
        : Optional.ofNullable(constraints.imposed())
            .map(hold -> Decision.held(requireNonNull(hold.reason()), prefix + hold.detail()));
  }

  public boolean quarantines(ImageVersion version) {
    return quarantine.stream().anyMatch(version::sameAs);
  }

  private Instant oldEnoughAt(Candidate candidate) {
    return candidate.firstSeen().plus(minAge);
  }
}
