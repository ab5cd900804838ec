package io.github.dockerdigest.pin;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;

/**
 * A reference as found in a file, and its new digest.
 *
 * @param detail a description of what changed
 */
record PinUpdate(Reference from, Digest to, String detail) {
  String tag() {
    return from.tagOnly().orElseThrow().familiar();
  }
}
