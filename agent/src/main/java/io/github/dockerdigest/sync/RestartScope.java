package io.github.dockerdigest.sync;

import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.state.Declared;
import io.github.dockerdigest.state.ImageRecord;
import io.github.dockerdigest.workload.Selection;
import java.util.List;

/** Decides which containers of one image may be replaced. */
final class RestartScope {
  private final Host host;
  private final Selection selection;
  private final List<String> namedByPuppet;
  private final List<String> leftDown;

  RestartScope(Host host, Goal goal) {
    ImageRecord record = host.state().images().get(goal.image());
    Declared puppet = record.puppet();
    this.host = host;
    this.selection = goal.selection();
    this.namedByPuppet = puppet == null ? List.of() : puppet.containers();
    this.leftDown = record.deployed().leftDown();
  }

  /** Whether this run replaces the container if it is behind. */
  boolean includes(Container container) {
    return selection.names(container)
        || (selection.includes(container) && matchesWildcard(container) && !isSession(container));
  }

  /** Whether only a command that names the container would replace it, so that no work is due. */
  boolean skips(Container container) {
    return !matchesWildcard(container)
        && !selection.names(container)
        && !namedByPuppet.contains(container.name())
        && !namedByPuppet.contains(container.composeService());
  }

  /** A stopped container may be a finished job, with its result in its writable layer. */
  private boolean matchesWildcard(Container container) {
    return Selection.followsItsImage(container)
        && (!container.stopped() || leftDown.contains(container.name()));
  }

  /** Someone's {@code docker run --rm -i}. A container that has just gone counts as one. */
  private boolean isSession(Container container) {
    return host.engine()
        .containers()
        .find(container.id())
        .map(Inspection::interactive)
        .orElse(true);
  }
}
