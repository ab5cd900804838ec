package io.github.dockerdigest.registry;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import okhttp3.Headers;

/** The pulls that a registry still allows, from Docker Hub's {@code RateLimit-*} headers. */
public record Quota(long limit, long remaining, long windowSeconds) {
  private static final Pattern VALUE = Pattern.compile("([0-9]{1,18})(?:; ?w=([0-9]{1,9}))?.*");

  static Optional<Quota> read(Headers headers) {
    Matcher limit = VALUE.matcher(requireNonNullElse(headers.get("RateLimit-Limit"), ""));
    Matcher remaining = VALUE.matcher(requireNonNullElse(headers.get("RateLimit-Remaining"), ""));
    if (!limit.matches() || !remaining.matches()) {
      return Optional.empty();
    }
    return Optional.of(
        new Quota(
            Long.parseLong(limit.group(1)),
            Long.parseLong(remaining.group(1)),
            Long.parseLong(requireNonNullElse(limit.group(2), "0"))));
  }

  /** Whether the quota is used up, and will not be reset soon enough to wait for it. */
  boolean isExhaustedForLong() {
    return remaining == 0 && windowSeconds > Duration.ofMinutes(1).toSeconds();
  }
}
