package io.github.dockerdigest.workload;

import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.plan.Workload;

/** What the journal stores for a container that a systemd unit manages. */
final class SystemdNotes {
  private SystemdNotes() {}

  static Workload of(Inspection container, Systemd.Unit unit) {
    return new Workload(
        Workload.Kind.SYSTEMD,
        container.name(),
        container.container().reference().orElseThrow(),
        unit.isActive(),
        Json.object().put("unit", unit.name()).put("old", container.id()));
  }

  static String unitName(Workload workload) {
    return workload.note("unit");
  }

  static String oldContainerId(Workload workload) {
    return workload.note("old");
  }
}
