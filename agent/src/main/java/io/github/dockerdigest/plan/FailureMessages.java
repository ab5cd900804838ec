package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.JournalEntry.Consequence;
import io.github.dockerdigest.plan.JournalEntry.Failure;
import io.github.dockerdigest.plan.JournalEntry.Phase;
import io.github.dockerdigest.plan.Update.ImageChange;
import io.github.dockerdigest.spec.Hook;
import io.github.dockerdigest.spec.PolicyKey;
import java.util.Collection;
import java.util.List;

/** Tells the user how a failed update has ended, and what to do next. */
public final class FailureMessages {
  private FailureMessages() {}

  /** {@code rollbackErrors} has the error of each workload that could not be restored. */
  public static String of(
      JournalEntry entry, Failure failure, Collection<AgentException> rollbackErrors) {
    Update update = entry.update();
    ImageChange change = update.imagesOf(failure.workload()).get(0);
    StringBuilder message = new StringBuilder();
    if (update.followsFailedProbation()) {
      message.append(change.event().why()).append("; after the rollback, ");
    }
    message.append(failure.message());
    if (failure.code() == ErrorCode.UNHEALTHY
        && !update.isRollback()
        && update
            .workloadNamed(failure.workload())
            .filter(each -> each.gate().before() != Gate.Health.HEALTHY)
            .isPresent()) {
      message.append(" (it was failing before the update too)");
    }
    if (entry.wasRefusedByBeforeStopHook()) {
      message.append("; nothing was stopped");
    } else if (entry.phase() == Phase.ROLLING_BACK && rollbackErrors.isEmpty()) {
      message.append(
          update.images().size() == 1 ? "; rolled back" : "; rolled back " + update.name());
    } else if (entry.phase() == Phase.ROLLING_BACK) {
      rollbackErrors.forEach(
          error -> message.append("; the rollback failed: " + error.getMessage()));
    } else if (!update.policy().get(PolicyKey.ROLLBACK)) {
      message.append(rollbackIsOff(change.image()));
    }
    update.steps().stream()
        .limit(entry.step() + 1L)
        .filter(step -> step.kind() == Step.Kind.REPLACE)
        .map(step -> update.workloads().get(step.target()))
        .filter(Workload::isJob)
        .forEach(
            job ->
                message.append("; what job " + job.name() + " has done to the data is not undone"));
    update.hooks().at(Hook.Point.BEFORE_START).stream()
        .filter(index -> entry.resultOf(index).isPresent())
        .limit(1)
        .forEach(
            any -> message.append("; what a before-start hook has done to the data is not undone"));
    return message + consequence(failure.consequence(), update.suspectsIn(change), change.image());
  }

  static String rollbackIsOff(Reference image) {
    return "; rollback is off, so it stays: `docker-digest rollback "
        + image.familiar()
        + "` goes back";
  }

  public static String consequence(
      Consequence consequence, List<ImageVersion> suspects, Reference image) {
    if (suspects.isEmpty()) {
      return "";
    }
    Digest digest = suspects.get(0).digest();
    return switch (consequence) {
      case NONE -> "";
      case RETRY_LATER ->
          "; %s may not be the cause, and is tried again later, or after `docker-digest unquarantine %s`"
              .formatted(digest, image.familiar());
      case QUARANTINE ->
          "; %s is quarantined: push a fix, or run `docker-digest unquarantine %s`"
              .formatted(digest, image.familiar());
    };
  }
}
