package io.github.dockerdigest.observe;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Workload;
import java.util.Collection;
import java.util.List;

/**
 * Enforces the setting {@code verify} for the units that systemd restarts with a unit that they
 * require. Each starts from its own local tag, under which someone may have put unsigned content.
 *
 * @param verified the tags whose content the caller has checked
 */
public record DependentUnits(LocalTagVerifier verifier, Collection<Reference> verified) {
  /** The same workloads, for an update. Throws if a unit can only restart on unsigned content. */
  List<Workload> forUpdate(List<Workload> workloads) {
    return workloads.stream()
        .map(each -> needsCheck(each) ? verifier.withSafeTag(each, each.imageBefore()) : each)
        .toList();
  }

  /**
   * Like {@link #forUpdate}, for a rollback or a start, which nothing may block. If a unit can only
   * restart on unsigned content, no dependent unit is restarted, as systemd restarts all or none.
   */
  public List<Workload> forRecovery(List<Workload> workloads) {
    try {
      return forUpdate(workloads);
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException refusal) {
      verifier
          .observer()
          .resolver()
          .state()
          .warn(
              "the units that depend on %s are not restarted: %s"
                  .formatted(workloads.get(0), refusal.getMessage()));
      return workloads.stream()
          .filter(each -> !needsCheck(each))
          .map(each -> each.kind() == Workload.Kind.SYSTEMD ? each.withoutDependants() : each)
          .toList();
    }
  }

  private boolean needsCheck(Workload workload) {
    return workload.kind() == Workload.Kind.SYSTEMD
        && workload.isRestartOnly()
        && !verified.contains(workload.image());
  }
}
