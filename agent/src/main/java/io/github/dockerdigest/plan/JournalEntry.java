package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.spec.PolicyKey;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stored progress of an update that has begun, with all that a later run needs to finish it or
 * roll it back after a crash.
 *
 * @param sources where to pull the update's images again, if a prune removes them
 * @param step the index of the last step that is known to have started; all before it are done
 * @param failure null unless a step has failed
 * @param hooks the hooks that have begun, in that order
 */
public record JournalEntry(
    Update update,
    List<Source> sources,
    Phase phase,
    int step,
    @Nullable Failure failure,
    List<HookResult> hooks) {

  /** Which list of steps is being run. */
  public enum Phase {
    UPDATING,
    ROLLING_BACK,
    /** The workloads stay as they are, and temporary containers are removed. */
    CLEANING_UP
  }

  /** A local image, and the references by digest that pull it. */
  public record Source(Digest id, Platform platform, List<Reference> digests) {}

  /**
   * Why the update failed.
   *
   * @param workload empty if no workload was involved
   * @param logLines the workload's last output, which can hold secrets
   */
  public record Failure(
      ErrorCode code,
      String message,
      String workload,
      Consequence consequence,
      List<String> logLines) {
    public Failure with(Consequence other) {
      return new Failure(code, message, workload, other, logLines);
    }
  }

  /** What a failure means for the content that the update deployed. */
  public enum Consequence {
    /** The next run may try it again. */
    NONE,
    /** It is held for a while, as each try restarts workloads. */
    RETRY_LATER,
    QUARANTINE
  }

  public static JournalEntry of(Update update, List<Source> sources) {
    return new JournalEntry(update, sources, Phase.UPDATING, 0, null, List.of());
  }

  public JournalEntry at(int index) {
    return new JournalEntry(update, sources, Phase.UPDATING, index, null, hooks);
  }

  /** Whether a step that stops a workload has started. */
  public boolean hasStoppedAnything() {
    return update.steps().stream().limit(step + 1L).anyMatch(each -> each.kind().mayStopWorkload());
  }

  /** Whether a workload may have served traffic on the new content. One-shot jobs do not count. */
  public boolean mayHaveServedNewContent() {
    return IntStream.rangeClosed(0, Math.min(step, update.steps().size() - 1))
        .filter(index -> update.steps().get(index).kind() == Step.Kind.REPLACE)
        .anyMatch(
            index -> {
              Workload workload = update.workloads().get(update.steps().get(index).target());
              return !workload.isJob() && !(workload.startsFirst() && index == step);
            });
  }

  public JournalEntry succeeded() {
    return new JournalEntry(update, sources, Phase.CLEANING_UP, update.steps().size(), null, hooks);
  }

  public JournalEntry failed(Failure cause, Phase next) {
    return new JournalEntry(update, sources, next, step, cause, hooks);
  }

  /** With rollback off, the data may no longer suit the old image once a workload has stopped. */
  public boolean canBeCancelled() {
    return phase == Phase.UPDATING
        && (!hasStoppedAnything() || update.policy().get(PolicyKey.ROLLBACK));
  }

  /** The update is to be rolled back, and may be tried again in the next run. */
  public JournalEntry cancelled(AgentException cause) {
    return failed(
        new Failure(cause.code(), cause.getMessage(), "", Consequence.NONE, List.of()),
        Phase.ROLLING_BACK);
  }

  public Optional<HookResult> resultOf(int hook) {
    return hooks.stream().filter(each -> each.hook() == hook).findFirst();
  }

  public JournalEntry with(HookResult result) {
    List<HookResult> results =
        Stream.concat(
                hooks.stream().filter(each -> each.hook() != result.hook()), Stream.of(result))
            .toList();
    return new JournalEntry(update, sources, phase, step, failure, results);
  }

  /** Before-stop hooks are the first steps, so there is then nothing to roll back. */
  public boolean wasRefusedByBeforeStopHook() {
    return failure != null && failure.code().kind() == ErrorKind.HOOK && !hasStoppedAnything();
  }

  /** Whether a before-stop hook has postponed the update. */
  public boolean wasDeferred() {
    return failure != null && failure.code() == ErrorCode.HOOK_DEFERRED;
  }
}
