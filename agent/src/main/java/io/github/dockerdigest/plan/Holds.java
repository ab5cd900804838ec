package io.github.dockerdigest.plan;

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
 */
public record Holds(
    Ensure ensure,
    boolean staged,
    Duration minAge,
    Window window,
    List<ImageVersion> quarantine,
    ZonedDateTime now) {

  public static Holds of(ImageSpec spec, ImageRecord record, ObservedImage.Host host) {
    UpdatePolicy policy = spec.policy();
    PuppetSpec puppet = spec.puppet();
    return new Holds(
        spec.ensure(),
        puppet != null && puppet.staged(),
        policy.get(PolicyKey.MIN_AGE).plus(splay(policy.get(PolicyKey.SPLAY), host.identity())),
        policy.get(PolicyKey.WINDOW),
        record.quarantine(),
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
    Optional<Candidate> oldEnough =
        candidates.stream()
            .filter(candidate -> !oldEnoughAt(candidate).isAfter(now.toInstant()))
            .reduce((older, newer) -> newer);
    if (oldEnough.isEmpty()) {
      return Decision.held(
          Reason.MIN_AGE,
          change + "; too young until " + oldEnoughAt(latest).truncatedTo(ChronoUnit.SECONDS));
    }
    if (!window.isOpenAt(now)) {
      return Decision.held(Reason.WINDOW, change + "; outside the window " + window);
    }
    return Decision.outdated(deployed, oldEnough.get().version());
  }

  /** Decides on a pinned digest that has other content than {@code deployed}. */
  Decision decide(@Nullable Content deployed, ImageVersion pinned) {
    return staged && !window.isOpenAt(now)
        ? Decision.held(
            Reason.WINDOW,
            Difference.inContent(deployed, pinned.content()) + "; outside the window " + window)
        : Decision.outdated(deployed, pinned);
  }

  /** Why stale containers may not be restarted on {@code version}, which the local tag has. */
  Optional<Decision> onRestart(ImageVersion version) {
    boolean pinned = ensure.is(Ensure.State.DIGEST);
    if (pinned && !staged) {
      return Optional.empty();
    }
    if (!pinned && quarantines(version)) {
      return Optional.of(
          Decision.held(Reason.QUARANTINED, "the local tag's content is quarantined"));
    }
    return window.isOpenAt(now)
        ? Optional.empty()
        : Optional.of(Decision.held(Reason.WINDOW, "restarts wait for the window " + window));
  }

  public boolean quarantines(ImageVersion version) {
    return quarantine.stream().anyMatch(version::sameAs);
  }

  private Instant oldEnoughAt(Candidate candidate) {
    return candidate.firstSeen().plus(minAge);
  }
}
