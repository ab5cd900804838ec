package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import java.util.List;
import java.util.Locale;

/** A workload did not come up. */
public final class Unhealthy extends AgentException {
  private final List<String> logLines;

  public Unhealthy(String message, List<String> logLines) {
    super(ErrorKind.UNHEALTHY, message);
    this.logLines = List.copyOf(logLines);
  }

  /** The one refusal to create a container that is the image's fault. */
  static boolean isForWantOfCommand(String refusal) {
    return refusal.toLowerCase(Locale.ROOT).contains("no command specified");
  }

  /** Its last output. That can hold secrets, so it is never part of the message. */
  public List<String> logLines() {
    return logLines;
  }
}
