package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Durations;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.spec.Hook;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The progress or the result of one hook, a user's command that runs at a set point of an update.
 *
 * @param hook its index in the policy's hooks
 * @param error null if it has passed, or has not ended
 * @param summary how it ended, in words; empty if it has not
 * @param output its last lines, which can hold secrets
 */
public record HookResult(int hook, @Nullable ErrorCode error, String summary, List<String> output) {
  /** The exit status with which a before-stop hook postpones the update: {@code EX_TEMPFAIL}. */
  private static final int NOT_NOW = 75;

  public static HookResult started(int index) {
    return new HookResult(index, null, "", List.of());
  }

  /** {@code status} is empty if the hook has not ended in time. */
  public static HookResult of(int index, Hook hook, OptionalInt status, List<String> output) {
    return status.isPresent()
        ? exited(index, hook, status.getAsInt(), output)
        : timedOut(index, hook, output);
  }

  public static HookResult exited(int index, Hook hook, int status, List<String> output) {
    ErrorCode error =
        status == NOT_NOW && hook.point() == Hook.Point.BEFORE_STOP
            ? ErrorCode.HOOK_DEFERRED
            : ErrorCode.HOOK_FAILED;
    return new HookResult(
        index, status == 0 ? null : error, hook + " exited with status " + status, output);
  }

  public static HookResult timedOut(int index, Hook hook, List<String> output) {
    return new HookResult(
        index,
        ErrorCode.HOOK_FAILED,
        hook + " did not end within " + Durations.format(hook.timeout()),
        output);
  }

  public static HookResult incomplete(int index, Hook hook, String why, List<String> output) {
    return new HookResult(index, ErrorCode.HOOK_INCOMPLETE, hook + " " + why, output);
  }

  public static HookResult skipped(int index, Hook hook, String why) {
    return new HookResult(index, null, hook + " was skipped: " + why, List.of());
  }

  public boolean hasEnded() {
    return !summary.isEmpty();
  }

  public boolean hasPassed() {
    return hasEnded() && error == null;
  }

  public void requirePassed() {
    if (error != null) {
      throw new AgentException(
          error, summary + (output.isEmpty() ? "" : " (`docker-digest history` has its output)"));
    }
  }

  /** For the history. */
  Stream<String> logLines() {
    return Stream.concat(output.stream(), Stream.of(summary));
  }
}
