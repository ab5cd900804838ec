package io.github.dockerdigest.observe;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Workload;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/**
 * Enforces the setting {@code verify} for the units that systemd restarts with a unit that they
 * require. Each starts from its local tag, under which someone may have put unsigned content. That
 * tag is then set back to the image that the unit runs.
 */
public final class DependentUnits {
  private final List<Workload> workloads = new ArrayList<>();

  /** The units whose image is gone. On the containerd store, a build under its tag deletes it. */
  private final List<Workload> withoutImage = new ArrayList<>();

  private final LocalTagVerifier verifier;
  private final Collection<Reference> checked;

  /**
   * Changes nothing.
   *
   * @param planned the workloads to restart, including the dependent units
   * @param checked the tags whose content the caller has verified
   */
  public DependentUnits(Observer observer, List<Workload> planned, Collection<Reference> checked) {
    this.verifier = new LocalTagVerifier(observer);
    this.checked = checked;
    for (Workload workload : planned) {
      Optional<Digest> ran =
          Optional.of(workload)
              .filter(this::isUnchecked)
              .flatMap(verifier::imageRunBy)
              .filter(id -> !verifier.allows(workload.image(), id));
      workloads.add(ran.map(workload::retaggedTo).orElse(workload));
      if (ran.filter(id -> observer.engine().images().find(id).isEmpty()).isPresent()) {
        withoutImage.add(workload);
      }
    }
  }

  /** The workloads for an update. Throws if a unit can only restart on unsigned content. */
  List<Workload> forUpdate() {
    withoutImage.forEach(unit -> verifier.require(unit.toString(), unit.image(), null));
    return workloads;
  }

  /**
   * The workloads for a rollback or a start, which nothing may block. If a unit can only restart on
   * unsigned content, no dependent unit is restarted.
   */
  public List<Workload> forRecovery() {
    if (withoutImage.isEmpty()) {
      return workloads;
    }
    LoggerFactory.getLogger(DependentUnits.class)
        .warn(
            "will not restart the dependent units: {} would start on unsigned content, as its"
                + " image is gone; run `docker-digest sync --restart {}`",
            withoutImage.get(0),
            withoutImage.get(0).image().familiar());
    return workloads.stream()
        .filter(each -> !isUnchecked(each))
        .map(each -> each.kind() == Workload.Kind.SYSTEMD ? each.withoutDependants() : each)
        .toList();
  }

  private boolean isUnchecked(Workload workload) {
    return workload.kind() == Workload.Kind.SYSTEMD
        && workload.isRestartOnly()
        && !checked.contains(workload.image());
  }
}
