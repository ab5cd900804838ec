package io.github.dockerdigest.sync;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.workload.Inventory;
import java.util.List;

/** Brings one image into line, and reports how it then stands. The caller holds the host lock. */
final class Convergence {
  private Convergence() {}

  static ImageReport of(Host host, Assessment earlier) {
    List<String> done = List.of();
    AgentException failed = null;
    try {
      // A run that held the lock just before may have been killed.
      Repairs.repair(host, earlier.goal());
      // The images before this one have taken time, and may share workloads with it.
      Assessment found = assessAfresh(host, earlier.goal());
      if (found.hasWork()) {
        done = new Updater(host, found).apply();
      }
    } catch (AgentException failure) {
      failed = failure;
    }
    try {
      return ImageReport.of(assessAfresh(host, earlier.goal())).after(done, failed);
    } catch (AgentException failure) {
      return ImageReport.of(earlier).after(done, requireNonNullElse(failed, failure));
    }
  }

  private static Assessment assessAfresh(Host host, Goal goal) {
    return Assessor.assess(host, goal, Inventory.of(host.engine()));
  }
}
