package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.plan.AwaitedJobs;
import io.github.dockerdigest.plan.Decision;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.plan.Tracking;
import io.github.dockerdigest.plan.WorkloadHealth;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Words the {@code detail} of an {@link ImageReport}.
 *
 * @param failing the workloads that have failed since their last update, and are still failing
 */
record ReportDetail(
    ImagePlan plan, List<WorkloadHealth> failing, List<ImageReport.Workload> workloads) {
  String of(Decision decision) {
    Tracking tracking = plan.observed().tracking();
    List<String> parts = new ArrayList<>();
    status(decision).ifPresent(parts::add);
    failing.stream().limit(1).forEach(each -> parts.add(each.problem()));
    if (plan.observed().quarantinedUnderTag() != null) {
      parts.add("the local tag has quarantined content, which `sync` replaces");
    }
    plan.runningTag()
        .ifPresent(previous -> parts.add("still on the content of " + previous.familiar()));
    if (decision.status() == Status.CURRENT) {
      plan.observed()
          .constraints()
          .signatures()
          .signerOrHint(plan.tag().localDigest())
          .ifPresent(parts::add);
    }
    if (tracking.newer() != null) {
      parts.add(tracking.newer().detail());
    }
    parts.addAll(tracking.warnings());
    return String.join("; ", parts);
  }

  /** "Up to date" would mislead if a workload is down or outdated, or if there is a newer tag. */
  private Optional<String> status(Decision decision) {
    if (decision.status() == Status.CURRENT && !failing.isEmpty()) {
      return Optional.empty();
    }
    Optional<String> detail = Optional.of(decision.detail()).filter(text -> !text.isEmpty());
    return decision.isUpToDate()
        ? exception()
            .map(what -> "the tag is current, but " + what)
            .or(() -> detail.filter(any -> plan.observed().tracking().newer() == null))
        : detail;
  }

  private Optional<String> exception() {
    List<String> jobs = new AwaitedJobs(plan).names();
    return workloads.stream()
        .filter(ImageReport.Workload::stale)
        .findFirst()
        .map(each -> each.name() + " has other content")
        .or(
            () ->
                workloads.stream()
                    .filter(each -> !each.state().isEmpty() && !jobs.contains(each.name()))
                    .findFirst()
                    .map(each -> each.name() + " is not running"));
  }
}
