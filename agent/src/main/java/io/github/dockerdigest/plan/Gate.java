package io.github.dockerdigest.plan;

import io.github.dockerdigest.spec.Probe;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The check that a restarted workload must pass before the update continues, in addition to its own
 * {@code HEALTHCHECK}.
 *
 * @param probe the user's HTTP, TCP or exec probe; null if none is set
 * @param before the workload's health before the update
 */
public record Gate(@Nullable Probe probe, Health before, Role role) {
  public static final Gate DEFAULT = new Gate(null, Health.HEALTHY, Role.MUST_BE_HEALTHY);

  /** How a workload is doing, from best to worst. */
  public enum Health {
    HEALTHY,
    /** It runs, but fails its health check or its probe. */
    UNHEALTHY,
    /** It is stopped by a crash, or keeps crashing. */
    DOWN
  }

  /** What the workload's result means for the update. */
  public enum Role {
    /** It must become healthy. */
    MUST_BE_HEALTHY,
    /**
     * It was failing before, and other workloads show whether the image works. It only must not get
     * worse.
     */
    MUST_NOT_GET_WORSE,
    /**
     * Its failure in probation is why the image is rolled back. If it becomes healthy after the
     * rollback, the image was the cause.
     */
    FAILED_PROBATION
  }

  /**
   * Gives {@link Role#MUST_NOT_GET_WORSE} to the workloads that were failing before the update.
   * Those that get the new image keep their role if no other workload can show whether that image
   * works.
   */
  public static List<Workload> relaxForAlreadyFailing(
      List<Workload> workloads, Predicate<Workload> getsNewContent) {
    Predicate<Workload> testsImage =
        workload ->
            workload.gate().before == Health.HEALTHY
                || workload.gate().role == Role.FAILED_PROBATION;
    boolean imageIsTested =
        workloads.stream().filter(Workload::running).filter(getsNewContent).anyMatch(testsImage);
    return workloads.stream()
        .map(
            each ->
                !testsImage.test(each) && (imageIsTested || !getsNewContent.test(each))
                    ? each.with(
                        new Gate(each.gate().probe, each.gate().before, Role.MUST_NOT_GET_WORSE))
                    : each)
        .toList();
  }

  /** The health that the workload must reach. After a rollback, that is what it had before. */
  public Health required(boolean restoring) {
    return restoring || role == Role.MUST_NOT_GET_WORSE ? before : Health.HEALTHY;
  }
}
