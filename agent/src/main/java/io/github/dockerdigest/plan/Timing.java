package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.spec.Window;
import java.time.Duration;

/** When new content may go out. */
public record Timing(Duration minAge, Duration splay, Window window) {
  /** The minimum age with this host's share of the splay, which never changes for a host. */
  public Duration minAgeOn(String host) {
    double share = Long.parseLong(Digest.of(host).abbreviated(), 16) / 0x1p48;
    return minAge.plusSeconds((long) (splay.toSeconds() * share));
  }
}
