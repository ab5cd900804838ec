package io.github.dockerdigest.inventory;

import java.time.Instant;
import java.util.Set;

/** One exit of a container's main process. */
public record Exit(Instant time, int status, Cause cause) {
  private static final int SIGKILL = 137;
  private static final Set<Integer> SIGINT_OR_SIGTERM = Set.of(130, 143);

  /** Why the process ended. */
  public enum Cause {
    /** It exited on its own, with any status. */
    PROCESS,
    OUT_OF_MEMORY,
    /** A SIGKILL from an unknown sender: a person or, if it recurs, the kernel. */
    KILLED,
    /** A stop or a kill by hand, or a shutdown of the engine. */
    EXTERNAL,
    /** A crash while something that the container may depend on was restarting. */
    DEPENDENCY
  }

  /** {@code stopped} is true if someone is known to have stopped the container. */
  public static Exit of(Instant time, int status, boolean stopped) {
    if (stopped || SIGINT_OR_SIGTERM.contains(status)) {
      return new Exit(time, status, Cause.EXTERNAL);
    }
    return new Exit(time, status, status == SIGKILL ? Cause.KILLED : Cause.PROCESS);
  }

  public static Exit outOfMemory(Instant time) {
    return new Exit(time, SIGKILL, Cause.OUT_OF_MEMORY);
  }

  public boolean isCrash() {
    return cause == Cause.OUT_OF_MEMORY || (cause == Cause.PROCESS && status != 0);
  }
}
