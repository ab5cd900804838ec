package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;

/** A failure, as results show it. */
public record Problem(ErrorKind kind, String message) {
  public static Problem of(Failure failure) {
    return new Problem(failure.kind(), failure.getMessage());
  }
}
