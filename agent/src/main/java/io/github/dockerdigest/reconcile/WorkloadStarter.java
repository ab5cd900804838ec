package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.execute.UpdateRunner;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.observe.DependentUnits;
import io.github.dockerdigest.observe.LocalTagVerifier;
import io.github.dockerdigest.observe.Observer;
import io.github.dockerdigest.plan.Change;
import io.github.dockerdigest.plan.DeployedWorkload;
import io.github.dockerdigest.plan.Remedy;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.util.ArrayList;
import java.util.List;

/** Starts a workload that an update left down, and only on content that may be deployed. */
record WorkloadStarter(Observer observer, UpdateRunner runner) {
  /** Returns the changes, once the workload is healthy. The caller holds the locks. */
  List<Change> start(Remedy remedy) {
    DeployedWorkload down = remedy.health().deployed();
    UpdatePolicy policy = remedy.observed().record().deployed().last().policy();
    List<Change> changes = new ArrayList<>();
    if (down.workload().kind() == Workload.Kind.SYSTEMD) {
      changes.addAll(prepareTag(down));
      List<Workload> units = withDependants(observer.drivers().plan(down), policy);
      units.forEach(unit -> changes.addAll(retag(unit)));
      observer.drivers().startUnit(units.get(0), down.workload().gate(), policy);
    } else {
      if (down.workload().hasAutoRemove()
          && observer.engine().containers().named(down.name()).isEmpty()) {
        changes.addAll(prepareTag(down));
      }
      observer.drivers().startContainers(down, policy);
    }
    changes.add(remedy.change());
    return changes;
  }

  /** For a workload that is created from its tag, which may have been pruned or pulled since. */
  private List<Change> prepareTag(DeployedWorkload down) {
    LocalTagVerifier verifier = new LocalTagVerifier(observer);
    Reference tag = down.workload().image();
    Digest ran = down.content();
    List<Change> changes = List.of();
    if (ran != null) {
      runner.images().tryPullIfMissing(ran, tag.repository());
      observer.images().tagIfMissing(ran, tag);
      if (!verifier.allows(tag, ran) && observer.engine().images().find(ran).isPresent()) {
        changes = retag(down.workload().retaggedTo(ran));
      }
    }
    verifier.require(down.workload().toString(), tag, ran);
    return changes;
  }

  private List<Workload> withDependants(Workload unit, UpdatePolicy policy) {
    List<Workload> units = observer.drivers().withDependentUnits(List.of(unit), policy);
    return new DependentUnits(observer, units, List.of(unit.image())).forRecovery();
  }

  /** An unfinished update has set its tag itself. */
  private List<Change> retag(Workload unit) {
    if (unit.imageToRetag().isEmpty() || runner.state().journal().has(unit.image())) {
      return List.of();
    }
    observer.engine().images().tag(unit.imageToRetag().get(), unit.image());
    return List.of(Change.retagOf(unit));
  }
}
