package io.github.dockerdigest.plan;

import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.plan.ObservedImage.ObservedContainer;
import io.github.dockerdigest.plan.ObservedImage.ObservedService;
import io.github.dockerdigest.spec.Action;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.ImageSpec.Origin;
import io.github.dockerdigest.spec.PolicyKey;
import io.github.dockerdigest.spec.PuppetSpec;
import io.github.dockerdigest.spec.Selection;
import java.util.List;

/**
 * Decides which workloads of an image a run may restart.
 *
 * @param failed the workloads that have failed since their last update
 */
public record RestartScope(ImageSpec spec, Selection selection, List<WorkloadHealth> failed) {
  public static RestartScope of(ImageSpec spec) {
    return new RestartScope(spec, spec.selection(), List.of());
  }

  public static RestartScope of(ObservedImage observed) {
    return new RestartScope(
        observed.spec(),
        observed.spec().selection().andContainers(DockerComposeGuard.of(observed).additions()),
        observed.health().stream()
            .filter(each -> each.verdict() != WorkloadHealth.Verdict.OK)
            .toList());
  }

  /** Whether a container with this name has failed, so that an update or a rollback starts it. */
  public boolean hasFailed(String container) {
    return failed.stream().anyMatch(each -> each.has(container));
  }

  /**
   * The failed units and {@code --rm} containers that this run may restart from their stored {@link
   * DeployedWorkload}, as a crash removes their container.
   */
  List<WorkloadHealth> crashedWorkloads(List<ObservedContainer> containers) {
    return failed.stream()
        .filter(
            each ->
                each.workload().kind() == Workload.Kind.SYSTEMD
                    || (each.workload().hasAutoRemove()
                        && containers.stream()
                            .noneMatch(other -> each.has(other.container().name()))))
        .filter(
            each -> {
              boolean named = selection.containers().contains(each.workload().name());
              return spec.origin() == Origin.PROBATION
                  || ((named || selection.containers().contains(Selection.ALL))
                      && allows(spec.policy().get(PolicyKey.ACTION), named));
            })
        .toList();
  }

  boolean includes(ObservedContainer observed) {
    Container container = observed.container();
    boolean named = selection.names(container);
    return allows(observed.action(), named)
        && (named
            || (selection.includes(container)
                && matchesWildcard(container)
                && !observed.interactive()));
  }

  boolean includes(ObservedService observed) {
    Service service = observed.service();
    return selection.includes(service) && allows(observed.action(), selection.names(service));
  }

  /** Whether the container is only restarted by a command that names it. */
  public boolean skips(ObservedContainer observed) {
    Container container = observed.container();
    PuppetSpec puppet = spec.puppet();
    boolean optsOut =
        observed
            .labels()
            .find(PolicyKey.ACTION)
            .filter(action -> action != Action.RESTART)
            .isPresent();
    return (optsOut || !matchesWildcard(container))
        && !selection.names(container)
        && (puppet == null || !puppet.lists(container));
  }

  /**
   * Naming a workload overrides its {@code action}. That is not so for the resident agent, which
   * takes the names from a stored Puppet resource.
   */
  private boolean allows(Action action, boolean named) {
    return action == Action.RESTART
        || spec.isRollback()
        || (named && spec.caller() != Caller.RESIDENT);
  }

  /**
   * Whether {@code *} selects it. A stopped container is left alone unless it has failed, as it may
   * be a finished job with its result in its writable layer.
   */
  private boolean matchesWildcard(Container container) {
    return selection.followsItsImage(container)
        && (!container.stopped() || hasFailed(container.name()));
  }
}
