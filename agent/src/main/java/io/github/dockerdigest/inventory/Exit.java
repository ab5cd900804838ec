package io.github.dockerdigest.inventory;

import java.time.Instant;
import java.util.Set;

/** The end of one run of a container. */
public record Exit(Instant time, int status, Cause cause) {
  private static final Set<Integer> BY_INT_KILL_OR_TERM = Set.of(130, 137, 143);

  /** What ended the run. */
  public enum Cause {
    PROCESS,
    OUT_OF_MEMORY,
    /** A stop or a kill by hand, or a shutdown of the engine. */
    EXTERNAL
  }

  /** {@code stopped} is true if someone is known to have stopped it. The status shows that too. */
  public static Exit of(Instant time, int status, boolean stopped) {
    return new Exit(
        time,
        status,
        stopped || BY_INT_KILL_OR_TERM.contains(status) ? Cause.EXTERNAL : Cause.PROCESS);
  }

  public static Exit outOfMemory(Instant time) {
    return new Exit(time, 137, Cause.OUT_OF_MEMORY);
  }

  public boolean isCrash() {
    return cause == Cause.OUT_OF_MEMORY || (cause == Cause.PROCESS && status != 0);
  }
}
