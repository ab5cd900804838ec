package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import java.util.List;
import java.util.Locale;

/** A workload did not start, or did not become healthy. */
public final class Unhealthy extends AgentException {
  private final List<String> logLines;

  public Unhealthy(String message, List<String> logLines) {
    super(ErrorCode.UNHEALTHY, message);
    this.logLines = List.copyOf(logLines);
  }

  /** The only error from creating a container that the image causes. */
  static boolean isMissingCommand(String refusal) {
    return refusal.toLowerCase(Locale.ROOT).contains("no command specified");
  }

  /** The end of the workload's log. It can hold secrets, so it is never part of the message. */
  public List<String> logLines() {
    return logLines;
  }
}
