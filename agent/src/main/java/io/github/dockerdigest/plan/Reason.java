package io.github.dockerdigest.plan;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Why an image has its status. The names are public. */
public enum Reason {
  SAME_DIGEST,
  SAME_CONTENT,
  PINNED,
  NEW_CONTENT,
  MIN_AGE,
  WINDOW,
  QUARANTINED,
  /** An update has failed, and not through the fault of the image. */
  RETRY,
  /** A before-stop hook has answered "not now". */
  HOOK,
  /** The tag keeps changing between two images, or a move to an older one is unconfirmed. */
  FLAPPING,
  /** A {@code verify} rule covers the image, and accepts none of the content's signatures. */
  UNSIGNED,
  /** The {@code freeze} command or key. */
  FROZEN,
  /** It needs the {@code approve} command. */
  APPROVAL,
  /** Another image of its group, or of a one-shot container that it waits for, is not ready. */
  GROUP,
  /** A Puppet resource says {@code ensure => present} or {@code absent}. */
  DECLARED;

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
