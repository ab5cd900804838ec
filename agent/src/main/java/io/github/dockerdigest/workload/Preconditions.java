package io.github.dockerdigest.workload;

import io.github.dockerdigest.plan.Workload;
import java.util.List;

/** Refuses updates that are only safe if they can be rolled back. */
final class Preconditions {
  private Preconditions() {}

  static void requireSafeWithoutRollback(List<Workload> workloads) {
    List<ContainerNotes> plain =
        workloads.stream()
            .filter(each -> each.kind() == Workload.Kind.CONTAINER)
            .map(ContainerNotes::new)
            .toList();
    for (ContainerNotes each : plain) {
      String container = "container " + each.workload().name();
      if (each.autoRemove()) {
        throw Refusals.of(
            container,
            "it has --rm and rollback is off, so a bad image would remove it for good",
            "allow the rollback, or run it without --rm");
      }
      if (plain.stream().anyMatch(other -> other.joins(each))) {
        throw Refusals.of(
            container,
            "rollback is off, so a bad image would also stop the containers that share its"
                + " namespaces",
            "allow the rollback, or put them in one Compose project");
      }
    }
  }
}
