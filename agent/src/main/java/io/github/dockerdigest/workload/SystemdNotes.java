package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.plan.Workload;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * Typed access to the {@link Workload#notes} of a container that a systemd unit manages: the JSON
 * that an update stores, so that it can be finished or rolled back after a crash.
 */
final class SystemdNotes {
  private static final String NO_CONTAINER = "0".repeat(64);

  private SystemdNotes() {}

  static Workload of(Inspection container, Systemd.Unit unit) {
    return new Workload(
        Workload.Kind.SYSTEMD,
        container.name(),
        container.container().reference().orElseThrow(),
        unit.isActive(),
        Json.object().put("unit", unit.name()).put("old", container.id()));
  }

  static Workload withContainer(Workload workload, Optional<Inspection> container) {

    ObjectNode notes =
        workload.notes().deepCopy().put("old", container.map(Inspection::id).orElse(NO_CONTAINER));
    return new Workload(workload.kind(), workload.name(), workload.image(), true, notes);
  }

  static List<String> dependants(Workload workload) {
    return Json.strings(workload.notes().path("dependants"));
  }

  static void addDependants(ObjectNode notes, Collection<String> units) {
    units.forEach(notes.putArray("dependants")::add);
  }

  static String unitName(Workload workload) {
    return workload.note("unit");
  }

  static String oldContainerId(Workload workload) {
    return workload.note("old");
  }
}
