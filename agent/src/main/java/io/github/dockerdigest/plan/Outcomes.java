package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.JournalEntry.Failure;
import io.github.dockerdigest.plan.JournalEntry.Phase;
import io.github.dockerdigest.plan.Update.ImageChange;
import io.github.dockerdigest.spec.PolicyKey;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Decides what the end of an update means for an image's record, and how to report it. */
public final class Outcomes {
  private Outcomes() {}

  public static ImageRecord afterSuccess(
      ImageRecord record, ImageChange change, List<Workload> workloads) {
    List<String> replaced = change.event().workloads();
    DeployState deployed =
        record
            .deployed()
            .withLeftDown(
                record.deployed().leftDown().stream()
                    .filter(name -> !replaced.contains(name))
                    .toList());
    for (Workload workload : workloads) {
      if (workload.kind() == Workload.Kind.SWARM && replaced.contains(workload.name())) {
        Reference before = Reference.tryParse(workload.note("before")).orElse(null);
        deployed =
            deployed.withServiceBefore(
                workload.name(), change.withdraws().isEmpty() ? before : null);
      }
    }
    return record.withQuarantined(change.withdraws()).with(deployed);
  }

  public static ImageRecord withLeftDown(ImageRecord record, List<String> workloads) {
    DeployState deployed = record.deployed();
    return record.with(
        deployed.withLeftDown(
            Stream.concat(deployed.leftDown().stream(), workloads.stream()).distinct().toList()));
  }

  /**
   * Whether the new content is to blame for a failed step. An error of the engine counts too if
   * every further attempt would restart workloads twice: if others were replaced before this one,
   * or if the error happens a second time.
   */
  public static boolean blamesImage(Step step, ErrorKind kind, boolean failedBefore) {
    boolean restartsWorkloads = step.kind() == Step.Kind.REPLACE || step.kind() == Step.Kind.VERIFY;
    return kind == ErrorKind.UNHEALTHY
        || (restartsWorkloads
            && (kind == ErrorKind.ENGINE || kind == ErrorKind.TIMEOUT)
            && (step.target() > 0 || failedBefore));
  }

  /** Whether {@code last}, the image's latest event, is a failure of the same update. */
  public static boolean failedBefore(ImageChange change, Optional<Event> last) {
    return last.filter(event -> event.action().isFailure())
        .filter(event -> Objects.equals(event.to(), change.event().to()))
        .isPresent();
  }

  /** {@code rollbackErrors} has the error of each workload that could not be restored. */
  public static String describe(
      JournalEntry entry, Failure failure, Collection<AgentException> rollbackErrors) {
    ImageChange change = entry.update().imagesOf(failure.workload()).get(0);
    String image = change.image().familiar();
    StringBuilder message = new StringBuilder(failure.message());
    if (entry.phase() == Phase.ROLLING_BACK && rollbackErrors.isEmpty()) {
      message.append("; rolled back");
    } else if (entry.phase() == Phase.ROLLING_BACK) {
      rollbackErrors.forEach(
          error -> message.append("; the rollback failed: " + error.getMessage()));
    } else if (!entry.update().policy().get(PolicyKey.ROLLBACK)) {
      message.append(
          "; rollback is off, so it stays: `docker-digest rollback " + image + "` goes back");
    }
    if (failure.quarantine() && !change.deploys().isEmpty()) {
      message.append(
          "; %s is quarantined: push a fix, or run `docker-digest unquarantine %s`"
              .formatted(change.deploys().get(0).digest(), image));
    }
    return message.toString();
  }
}
