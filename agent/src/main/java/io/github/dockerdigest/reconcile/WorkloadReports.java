package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.ImagePlan.ContainerPlan;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.plan.WorkloadHealth;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The workloads in an {@link ImageReport}. */
final class WorkloadReports {
  private WorkloadReports() {}

  /** Includes a failing systemd unit or {@code --rm} container whose container is gone. */
  static List<ImageReport.Workload> containers(ImagePlan plan, List<WorkloadHealth> failing) {
    Map<String, ImageReport.Workload> byName = new TreeMap<>();
    failing.stream()
        .filter(each -> each.workload().kind() != Workload.Kind.SWARM)
        .map(each -> each.workload().name())
        .forEach(
            name ->
                byName.put(name, new ImageReport.Workload(name, false, false, true, false, "")));
    for (ContainerPlan each : plan.containers()) {
      String name = each.container().name();
      byName.put(
          name,
          new ImageReport.Workload(
              name,
              each.stale() || plan.runningTag().isPresent(),
              each.skipped(),
              failing.stream().anyMatch(workload -> workload.has(name)),
              plan.runsQuarantined(each),
              each.container().state().equals("running") ? "" : each.container().state()));
    }
    return List.copyOf(byName.values());
  }

  static List<ImageReport.Workload> services(ImagePlan plan, List<WorkloadHealth> failing) {
    return plan.services().stream()
        .map(
            each -> {
              String name = each.service().name();
              boolean down =
                  failing.stream()
                      .map(WorkloadHealth::workload)
                      .anyMatch(
                          workload ->
                              workload.kind() == Workload.Kind.SWARM
                                  && workload.name().equals(name));
              return new ImageReport.Workload(
                  name, each.stale(), false, down, plan.runsQuarantined(each), "");
            })
        .toList();
  }
}
