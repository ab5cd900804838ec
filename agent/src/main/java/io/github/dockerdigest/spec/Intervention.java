package io.github.dockerdigest.spec;

import io.github.dockerdigest.image.Digest;
import org.jspecify.annotations.Nullable;

/**
 * What an operator's command adds to, or overrides in, an image's {@link UpdatePolicy}.
 *
 * @param user who ran the command; null if no command did
 * @param reason the operator's own text; empty for none
 * @param urgent whether to skip the waits for {@code min-age}, {@code splay}, {@code window} and a
 *     retry, as {@code --now} does
 * @param rollbackTo the content that a rollback restores; null for the previous one
 */
public record Intervention(
    @Nullable String user, String reason, boolean urgent, @Nullable Digest rollbackTo) {
  public static final Intervention NONE = new Intervention(null, "", false, null);

  public Intervention to(Digest digest) {
    return new Intervention(user, reason, urgent, digest);
  }

  /** Appends {@code --now} and the operator's reason to the {@code why} of a history entry. */
  public String explain(String why) {
    return why + (urgent ? "; with --now" : "") + (reason.isEmpty() ? "" : ": " + reason);
  }
}
