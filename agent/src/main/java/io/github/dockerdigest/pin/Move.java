package io.github.dockerdigest.pin;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;

/**
 * A reference as it was found, and the digest that it gets.
 *
 * @param detail what changed, for people
 */
record Move(Reference from, Digest to, String detail) {
  String tag() {
    return from.tagOnly().orElseThrow().familiar();
  }
}
