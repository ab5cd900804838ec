package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.plan.JournalEntry.Consequence;
import io.github.dockerdigest.plan.JournalEntry.Failure;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Decides whether new content is the cause of a failure. It is quarantined only on evidence. */
public final class Blame {
  /** What the engine says if the host refuses a container. A unit shows it only in its log. */
  private static final String REFUSED_BY_HOST =
      "port is already allocated|no space left on device|disk quota exceeded|driver failed"
          + " programming|failed to set up container networking|no available ipv[46]"
          + " addresses|could not select device driver|error gathering device information|failed to"
          + " initialize logging driver";

  private static final Pattern HOST_ERROR_IN_LOG =
      Pattern.compile(REFUSED_BY_HOST, Pattern.CASE_INSENSITIVE);

  /** In a program's own log, these could be a bug of the image. */
  private static final Pattern HOST_ERROR =
      Pattern.compile(
          REFUSED_BY_HOST + "|address already in use|cannot allocate memory|too many open files",
          Pattern.CASE_INSENSITIVE);

  private static final Set<ErrorCode> CAUSED_BY_PRUNE =
      Set.of(ErrorCode.REMOVED_DURING_UPDATE, ErrorCode.VOLUME_LOST);

  private Blame() {}

  /**
   * The consequence of a failed step, before the previous content has been tried again.
   *
   * @param gate of the workload that failed
   * @param restarted whether the update has stopped any workload
   * @param failedBefore whether the last attempt at this update failed too
   */
  public static Consequence forStep(
      Failure failure, Gate gate, boolean restarted, boolean failedBefore) {
    if (failure.code() == ErrorCode.UNHEALTHY) {
      return gate.before() == Gate.Health.HEALTHY
              && !isHostError(failure.message(), failure.logLines())
          ? Consequence.QUARANTINE
          : Consequence.RETRY_LATER;
    }
    if (failure.code() == ErrorCode.HOOK_FAILED && restarted) {
      return Consequence.QUARANTINE;
    }
    boolean isTransient =
        failure.code() == ErrorCode.WORKLOAD_CHANGED
            || (CAUSED_BY_PRUNE.contains(failure.code()) && !failedBefore);
    return restarted && !isTransient ? Consequence.RETRY_LATER : Consequence.NONE;
  }

  /**
   * The consequence once the workload that failed has had {@code error} on the previous content.
   */
  public static Consequence afterRollbackError(Failure failure, AgentException error) {
    boolean failsToo =
        error.code() == ErrorCode.UNHEALTHY || isHostError(error.getMessage(), List.of());
    return failsToo && failure.consequence() == Consequence.QUARANTINE
        ? Consequence.RETRY_LATER
        : failure.consequence();
  }

  static boolean isHostError(String message, List<String> logLines) {
    return HOST_ERROR.matcher(message).find()
        || logLines.stream().anyMatch(HOST_ERROR_IN_LOG.asPredicate());
  }
}
