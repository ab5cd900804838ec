package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Reference;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A time in which no update is deployed. The fields are part of the public JSON output.
 *
 * @param image null for all images
 * @param user who set it; null if it comes from the policy
 */
public record Freeze(
    @Nullable Reference image, Instant until, String reason, @Nullable String user) {
  public String describe() {
    return "frozen until "
        + until
        + (user == null ? " by the key freeze" : " by " + user)
        + (reason.isEmpty() ? "" : ": " + reason);
  }
}
