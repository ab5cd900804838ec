package io.github.dockerdigest.pin;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import org.jspecify.annotations.Nullable;

/**
 * A reference as found in a file, and its new tag, its new digest or both.
 *
 * @param detail a description of what changed
 */
record PinUpdate(Reference from, @Nullable String newTag, @Nullable Digest to, String detail) {
  /** Such as {@code nginx:1.27}, or {@code nginx:1.27 to 1.28}. */
  String title() {
    return tag() + (newTag == null ? "" : " to " + newTag);
  }

  String tag() {
    return from.tagOnly().orElseThrow().familiar();
  }
}
