package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.spec.Window;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Everything that can keep new content back, at one moment on one host.
 *
 * @param staged whether a rollout chose {@code ensure}; only a person's digest beats the window
 */
public record Holds(
    Ensure ensure,
    boolean staged,
    Duration minAge,
    Window window,
    List<ImageVersion> quarantine,
    ZonedDateTime now) {

  /**
   * Chooses what to move to, where the registry has other content than {@code have}.
   *
   * @param sightings from {@link Candidates#after}; the last is what the tag has now
   */
  public Decision decide(@Nullable Content have, List<Candidate> sightings) {
    Candidate latest = sightings.get(sightings.size() - 1);
    String change = Difference.inContent(have, latest.release().content());
    if (!ensure.is(Ensure.State.LATEST)) {
      return Decision.held(Reason.DECLARED, change + "; Puppet says ensure => " + ensure);
    }
    if (quarantines(latest.release())) {
      return Decision.held(Reason.QUARANTINED, change + "; quarantined until the tag moves on");
    }
    Optional<Candidate> ripe =
        sightings.stream()
            .filter(sighting -> !ripensAt(sighting).isAfter(now.toInstant()))
            .reduce((older, newer) -> newer);
    if (ripe.isEmpty()) {
      return Decision.held(
          Reason.MIN_AGE,
          change + "; too young until " + ripensAt(latest).truncatedTo(ChronoUnit.SECONDS));
    }
    if (!window.isOpenAt(now)) {
      return Decision.held(Reason.WINDOW, change + "; outside the window " + window);
    }
    return Decision.outdated(have, ripe.get().release());
  }

  /** Where the host has other content than that of the digest that is wanted. */
  public Decision decide(@Nullable Content have, ImageVersion pinned) {
    return staged && !window.isOpenAt(now)
        ? Decision.held(
            Reason.WINDOW,
            Difference.inContent(have, pinned.content()) + "; outside the window " + window)
        : Decision.outdated(have, pinned);
  }

  /**
   * What keeps stale containers from moving to {@code release}, which the host has or will have.
   */
  public Optional<Decision> onRestart(ImageVersion release) {
    boolean pinned = ensure.is(Ensure.State.DIGEST);
    if (pinned && !staged) {
      return Optional.empty();
    }
    if (!pinned && quarantines(release)) {
      return Optional.of(
          Decision.held(Reason.QUARANTINED, "the local tag's content is quarantined"));
    }
    return window.isOpenAt(now)
        ? Optional.empty()
        : Optional.of(Decision.held(Reason.WINDOW, "restarts wait for the window " + window));
  }

  public boolean quarantines(ImageVersion release) {
    return quarantine.stream().anyMatch(release::sameAs);
  }

  private Instant ripensAt(Candidate sighting) {
    return sighting.firstSeen().plus(minAge);
  }
}
