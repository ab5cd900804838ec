package io.github.dockerdigest.verify;

import static java.util.Objects.requireNonNull;

/** Why one signature is not accepted, as a phrase such as "a signature by another key". */
final class Rejection extends Exception {
  Rejection(String phrase) {
    super(phrase, null, false, false);
  }

  static Rejection malformed(String why) {
    return new Rejection("a malformed signature (" + why + ")");
  }

  String phrase() {
    return requireNonNull(getMessage());
  }
}
