package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.plan.JournalEntry.Source;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the latest updates of an image have left running.
 *
 * @param tagged the id of the image that the agent last put under the tag
 * @param fallbacks the images to go back to if the probation fails, newest first. There are several
 *     if an update came before the previous one had passed its probation
 * @param blamed the content that was quarantined because the workloads recovered when it was rolled
 *     back. If they fail during the probation of the restored content too, the host was the cause,
 *     and that quarantine is lifted
 * @param policy the policy of the last update that restarted workloads. It is stored because a
 *     later run may have other command-line flags
 */
public record Deployment(
    @Nullable Digest tagged,
    List<DeployedWorkload> workloads,
    List<Source> fallbacks,
    List<ImageVersion> blamed,
    UpdatePolicy policy) {
  public static final Deployment NONE =
      new Deployment(null, List.of(), List.of(), List.of(), UpdatePolicy.EMPTY);

  private static final int WORKLOAD_LIMIT = 1000;

  public boolean isWatched() {
    return workloads.stream().anyMatch(DeployedWorkload::isWatched);
  }

  /** When the probation of new content ends. Content that a rollback has restored is not new. */
  public Optional<Instant> probationUntil() {
    return workloads.stream()
        .filter(any -> blamed.isEmpty())
        .flatMap(each -> Stream.ofNullable(each.probationUntil()))
        .max(Comparator.naturalOrder());
  }

  public Optional<DeployedWorkload> find(String name) {
    return workloads.stream().filter(each -> each.name().equals(name)).findFirst();
  }

  /**
   * Does nothing if another run has changed {@code before} since it was read. If {@code after} is
   * null, the workload is removed.
   */
  public Deployment replacing(DeployedWorkload before, @Nullable DeployedWorkload after) {
    return withWorkloads(
        workloads.stream()
            .flatMap(each -> Stream.ofNullable(each.equals(before) ? after : each))
            .toList());
  }

  /** Adds the workloads, in place of any with the same name. */
  Deployment including(List<DeployedWorkload> added) {
    List<String> names = added.stream().map(DeployedWorkload::name).toList();
    return withWorkloads(
        Stream.concat(
                added.stream(), workloads.stream().filter(each -> !names.contains(each.name())))
            .limit(WORKLOAD_LIMIT)
            .toList());
  }

  Deployment withTagged(@Nullable Digest id) {
    return new Deployment(id, workloads, fallbacks, blamed, policy);
  }

  /** Ends the probation of all workloads, and records that {@code failed} is down. */
  Deployment failedAt(DeployedWorkload failed, Instant now) {
    return withWorkloads(
        workloads.stream()
            .map(
                each ->
                    each.name().equals(failed.name())
                        ? each.leftDownAt(now)
                        : each.leftDown() ? each : each.unwatched())
            .toList());
  }

  private Deployment withWorkloads(List<DeployedWorkload> changed) {
    return changed.stream().anyMatch(each -> each.probationUntil() != null)
        ? new Deployment(tagged, changed, fallbacks, blamed, policy)
        : new Deployment(tagged, changed, List.of(), List.of(), policy);
  }
}
