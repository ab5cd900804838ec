package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.plan.JournalEntry.Consequence;
import io.github.dockerdigest.plan.JournalEntry.Failure;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Decides whether a failed update was caused by the new image or by the host. The image is
 * quarantined only if there is evidence against it, and is otherwise tried again.
 */
public final class FailureAttribution {
  public static final String REQUIRED_UNIT_FAILED = "needs a unit that could not start";

  /**
   * The engine's errors for a container that the host cannot run. If systemd starts the container,
   * they appear only in the unit's log.
   */
  private static final String REFUSED_BY_HOST =
      "port is already allocated|no space left on device|disk quota exceeded|driver failed"
          + " programming|failed to set up container networking|no available ipv[46]"
          + " addresses|could not select device driver|error gathering device information|failed to"
          + " initialize logging driver";

  private static final Pattern HOST_ERROR_IN_LOG =
      Pattern.compile(REFUSED_BY_HOST, Pattern.CASE_INSENSITIVE);

  /**
   * The added errors count only in an error message. In a program's own log, they could be a bug of
   * the image.
   */
  private static final Pattern HOST_ERROR =
      Pattern.compile(
          REFUSED_BY_HOST + "|address already in use|cannot allocate memory|too many open files",
          Pattern.CASE_INSENSITIVE);

  private static final Set<ErrorCode> CAUSED_BY_PRUNE =
      Set.of(ErrorCode.REMOVED_DURING_UPDATE, ErrorCode.VOLUME_LOST);

  private FailureAttribution() {}

  /**
   * The consequence of a failed step, before the previous content has been tried again.
   *
   * @param gate the failed workload's, which has its health before the update
   * @param restarted whether the update has stopped any workload
   * @param failedBefore whether the last attempt at this update failed too
   */
  public static Consequence forStep(
      Failure failure, Gate gate, boolean restarted, boolean failedBefore) {
    if (failure.code() == ErrorCode.UNHEALTHY) {
      // A required unit may be the host's, such as a mount, or run the image, such as a migration.
      boolean mayBeHostUnit = failure.message().contains(REQUIRED_UNIT_FAILED) && !failedBefore;
      return gate.before() == Gate.Health.HEALTHY
              && !mayBeHostUnit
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
   * The consequence if the workload that failed also fails after the rollback, with {@code error}.
   * The new image is then not the likely cause.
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
