package io.github.dockerdigest.plan;

import io.github.dockerdigest.spec.Probe;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a workload must pass after it is restarted, besides its own health check.
 *
 * @param before its health before the update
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
     * Its failure in probation is why the image is rolled back. The image is to blame if it becomes
     * healthy.
     */
    FAILED_PROBATION
  }

  /** Excuses the workloads that were failing before, if another one can judge the image. */
  public static List<Workload> excuseFailing(
      List<Workload> workloads, Predicate<Workload> getsNewContent) {
    Predicate<Workload> canJudge =
        workload ->
            workload.gate().before == Health.HEALTHY
                || workload.gate().role == Role.FAILED_PROBATION;
    boolean hasJudge =
        workloads.stream().filter(Workload::running).filter(getsNewContent).anyMatch(canJudge);
    return workloads.stream()
        .map(
            each ->
                !canJudge.test(each) && (hasJudge || !getsNewContent.test(each))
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
