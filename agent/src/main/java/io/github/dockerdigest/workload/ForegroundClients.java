package io.github.dockerdigest.workload;

import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Inspection;
import java.util.regex.Pattern;

/**
 * Finds out whether a foreground {@code docker run} or {@code docker start} is waiting for a
 * container. The script around that command may run the container again as soon as it stops.
 */
final class ForegroundClients {
  private ForegroundClients() {}

  /**
   * {@code docker create} marks a container as attached just as a foreground {@code docker run}
   * does, and the engine does not show its clients. So this looks for the client's process, and
   * assumes one if the engine is on another machine or if this agent runs in a container.
   */
  static boolean mayWaitFor(Inspection container, Engine engine) {
    if (!container.attached() || !container.running()) {
      return false;
    }
    Pattern client =
        Pattern.compile(
            "docker.*\\s(run|start)\\s(.*[\\s=])?" + Pattern.quote(container.name()) + "(\\s|$)");
    return !engine.isLocal()
        || new OwnContainer(engine).find().isPresent()
        || ProcessHandle.allProcesses()
            .flatMap(process -> process.info().commandLine().stream())
            .anyMatch(client.asPredicate());
  }
}
