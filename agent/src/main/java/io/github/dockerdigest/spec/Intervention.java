package io.github.dockerdigest.spec;

import io.github.dockerdigest.image.Digest;
import org.jspecify.annotations.Nullable;

/**
 * What an operator's command asks for beyond the policy.
 *
 * @param user who ran the command; null if no command did
 * @param reason in their words; empty for none
 * @param urgent whether the minimum age, the splay, the window and a retry delay are passed
 * @param rollbackTo the content that a rollback restores; null for the previous one
 */
public record Intervention(
    @Nullable String user, String reason, boolean urgent, @Nullable Digest rollbackTo) {
  public static final Intervention NONE = new Intervention(null, "", false, null);

  public Intervention to(Digest digest) {
    return new Intervention(user, reason, urgent, digest);
  }

  /** The history's {@code why}, with the operator's reason. */
  public String explain(String why) {
    return why + (urgent ? "; with --now" : "") + (reason.isEmpty() ? "" : ": " + reason);
  }
}
