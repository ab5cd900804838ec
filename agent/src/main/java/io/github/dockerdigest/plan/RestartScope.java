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
 * @param leftDown the workloads that a failed update left stopped
 */
public record RestartScope(ImageSpec spec, Selection selection, List<String> leftDown) {

  public static RestartScope of(ImageSpec spec, ImageRecord record) {
    return new RestartScope(spec, spec.selection(), record.deployed().leftDown());
  }

  static RestartScope of(ObservedImage observed) {
    Selection selection =
        observed.spec().selection().andContainers(DockerComposeGuard.of(observed).additions());
    return new RestartScope(observed.spec(), selection, observed.record().deployed().leftDown());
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

  /** The resident agent's names come from a stored resource, so they do not override the action. */
  private boolean allows(Action action, boolean named) {
    return action == Action.RESTART
        || spec.origin() == Origin.ROLLBACK
        || (named && spec.caller() != Caller.RESIDENT);
  }

  /** A stopped container may be a finished job, with its result in its writable layer. */
  private boolean matchesWildcard(Container container) {
    return Selection.followsItsImage(container)
        && (!container.stopped() || leftDown.contains(container.name()));
  }
}
