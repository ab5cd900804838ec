package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.ImageVersion;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/**
 * The exponential backoff for content whose update has failed, if that content may not be the
 * cause.
 *
 * @param attempts how often the update has failed
 * @param at the earliest time of the next attempt
 */
public record Retry(List<ImageVersion> versions, int attempts, Instant at) {
  public static final Retry NONE = new Retry(List.of(), 0, Instant.EPOCH);

  private static final Duration FIRST_DELAY = Duration.ofMinutes(5);
  private static final Duration LONGEST_DELAY = Duration.ofDays(1);
  private static final int GROWTH = 3;

  Retry after(List<ImageVersion> failed, Instant now) {
    int count = failed.stream().anyMatch(version -> isFor(version.content())) ? attempts + 1 : 1;
    double seconds =
        Math.min(
            FIRST_DELAY.toSeconds() * Math.pow(GROWTH, count - 1),
            (double) LONGEST_DELAY.toSeconds());
    return new Retry(
        failed, count, now.plusSeconds((long) seconds).truncatedTo(ChronoUnit.SECONDS));
  }

  public boolean holds(Content content, Instant now) {
    return isFor(content) && now.isBefore(at);
  }

  private boolean isFor(Content content) {
    return versions.stream().anyMatch(version -> version.content().sameAs(content));
  }
}
