package io.github.dockerdigest.reconcile;

import io.github.dockerdigest.execute.UpdateImages;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.observe.DependentUnits;
import io.github.dockerdigest.observe.LocalTagVerifier;
import io.github.dockerdigest.observe.Observer;
import io.github.dockerdigest.plan.Change;
import io.github.dockerdigest.plan.DeployedWorkload;
import io.github.dockerdigest.plan.ImageRecord;
import io.github.dockerdigest.plan.Remedy;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.spec.UpdatePolicy;
import java.util.List;
import java.util.function.Consumer;

/**
 * Starts a workload that an update left down, and only on content that may be deployed.
 *
 * @param done is told of each change, as a later step may fail
 */
record WorkloadStarter(Observer observer, UpdateImages images, Consumer<Change> done) {
  /** Returns once the workload is healthy. The caller holds the locks. */
  void start(Remedy remedy) {
    DeployedWorkload down = remedy.health().deployed();
    UpdatePolicy policy = remedy.observed().record().deployed().last().policy();
    if (down.workload().kind() == Workload.Kind.SYSTEMD) {
      prepareTag(down, remedy.observed().record());
      List<Workload> units = withDependants(observer.drivers().plan(down), policy);
      units.forEach(this::retag);
      observer.drivers().startUnit(units.get(0), down.workload().gate(), policy);
    } else {
      if (down.workload().hasAutoRemove()
          && observer.engine().containers().named(down.name()).isEmpty()) {
        prepareTag(down, remedy.observed().record());
      }
      observer.drivers().startContainers(down, policy);
    }
    done.accept(remedy.change());
  }

  /** For a workload that is created from its tag, which may have been pruned or pulled since. */
  private void prepareTag(DeployedWorkload down, ImageRecord record) {
    Workload workload = down.workload();
    Digest ran = down.content() == null ? workload.imageBefore() : down.content();
    if (ran != null) {
      images.tryPullIfMissing(ran, workload.image().repository());
      observer.images().tagIfMissing(ran, workload.image());
    }
    // A dependent unit is in the record of the image that it depends on.
    ImageRecord own = observer.resolver().state().images().get(workload.image());
    boolean quarantined =
        workload.image().digest() == null
            && observer
                .images()
                .find(workload.image(), null)
                .filter(
                    tagged ->
                        record.quarantines(tagged.content()) || own.quarantines(tagged.content()))
                .isPresent();
    retag(
        quarantined && ran != null
            ? workload.retaggedTo(ran)
            : new LocalTagVerifier(observer).withSafeTag(workload, ran));
  }

  private List<Workload> withDependants(Workload unit, UpdatePolicy policy) {
    List<Workload> units = observer.drivers().withDependentUnits(List.of(unit), policy);
    return new DependentUnits(new LocalTagVerifier(observer), List.of(unit.image()))
        .forRecovery(units);
  }

  private void retag(Workload workload) {
    workload
        .imageToRetag()
        .ifPresent(
            id -> {
              observer.engine().images().tag(id, workload.image());
              done.accept(Change.retagOf(workload));
            });
  }
}
