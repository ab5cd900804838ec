package io.github.dockerdigest.state;

import static io.github.dockerdigest.state.StoredUpdate.parse;
import static io.github.dockerdigest.state.StoredUpdate.text;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Gate;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.spec.Probe;
import org.jspecify.annotations.Nullable;

/** A {@link Workload} on disk. {@code gate} is null in a file from release 0.1.0. */
record StoredWorkload(
    String kind,
    String name,
    Reference image,
    boolean running,
    ObjectNode notes,
    @Nullable StoredGate gate) {
  record StoredGate(@Nullable String probe, String before, String role) {
    static StoredGate of(Gate gate) {
      return new StoredGate(
          Nullables.map(gate.probe(), Probe::toString), text(gate.before()), text(gate.role()));
    }

    Gate toGate() {
      return new Gate(
          Nullables.map(probe, Probe::parse),
          parse(Gate.Health.class, before),
          parse(Gate.Role.class, role));
    }
  }

  static StoredWorkload of(Workload workload) {
    return new StoredWorkload(
        text(workload.kind()),
        workload.name(),
        workload.image(),
        workload.running(),
        workload.notes(),
        StoredGate.of(workload.gate()));
  }

  Workload toWorkload() {
    return new Workload(
        parse(Workload.Kind.class, kind),
        name,
        image,
        running,
        notes,
        gate == null ? Gate.DEFAULT : gate.toGate());
  }
}
