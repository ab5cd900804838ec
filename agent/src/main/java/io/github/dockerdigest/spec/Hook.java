package io.github.dockerdigest.spec;

import io.github.dockerdigest.base.Text;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/**
 * A command that runs at one point of an update.
 *
 * @param in the container or Compose service in which an {@code exec} hook runs; empty for the one
 *     that is being updated
 * @param only the hook runs only if one of these workloads (containers or swarm services) is
 *     updated; empty for any
 */
public record Hook(
    Point point, Kind kind, List<String> command, String in, List<String> only, Duration timeout) {

  /** When a hook runs. */
  public enum Point {
    BEFORE_STOP,
    BEFORE_START,
    AFTER_UPDATE,
    AFTER_ROLLBACK;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** Where a hook runs. */
  public enum Kind {
    /** In a running container. */
    EXEC,
    /** In a one-off container of the new image. */
    RUN,
    HOST;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public boolean appliesTo(String workload) {
    return only.isEmpty() || only.contains(workload);
  }

  public Hook limitedTo(List<String> workloads) {
    return new Hook(point, kind, command, in, workloads, timeout);
  }

  /** Without the arguments, which can hold secrets. */
  @Override
  public String toString() {
    return point + " hook " + Text.quoted(command.get(0));
  }
}
