package io.github.dockerdigest.state;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
import java.io.IOException;

/** The state directory cannot be read or written. */
public final class StateFailure extends Failure {
  StateFailure(String message, IOException cause) {
    super(ErrorKind.CONFIG, message, cause);
  }
}
