package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.state.Event;
import io.github.dockerdigest.workload.Inventory;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A change to one image that a person has ordered. It does not need the registry to answer. */
record Intervention(Host host, Goal goal) {
  static Intervention of(Host host, Reference image) {
    return new Intervention(host.with(host.remote().fromCacheOnly()), Goal.of(host, image));
  }

  /** Does the work under the host lock, and reports how the image then stands. */
  ImageReport reporting(Supplier<List<String>> work) {
    List<String> done = List.of();
    AgentException failed = null;
    try {
      done = host.locked(work);
    } catch (AgentException failure) {
      failed = failure;
    }
    ImageReport report =
        ImageReport.of(Assessor.assess(host, goal, Inventory.of(host.engine())), false)
            .withoutError()
            .after(done, failed);
    if (!done.isEmpty()) {
      Fact.record(host, List.of(report), Fact.Scope.COMMAND);
    }
    return report;
  }

  Event event(Event.Action action, @Nullable Digest from, Digest to, List<Workload> moves) {
    List<String> workloads = moves.stream().map(Workload::name).toList();
    return new Event(
        host.now(), goal.image(), action, from, to, "by command", workloads, host.door());
  }
}
