package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
import java.util.List;

/** A workload did not come up. */
public final class Unhealthy extends Failure {
  private final List<String> logLines;

  public Unhealthy(String message, List<String> logLines) {
    super(ErrorKind.UNHEALTHY, message);
    this.logLines = List.copyOf(logLines);
  }

  /** Its last output. That can hold secrets, so it is never part of the message. */
  public List<String> logLines() {
    return logLines;
  }
}
