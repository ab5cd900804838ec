package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.plan.Decision;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.state.Declared;
import io.github.dockerdigest.workload.Selection;
import java.util.List;
import java.util.Optional;

/**
 * Keeps puppetlabs-docker's {@code docker_compose} from deploying an image. That resource runs
 * {@code compose up}, with no health gate, as soon as the tag of one of its containers has moved.
 * So those containers move with the tag, or the tag waits.
 */
final class DockerComposeGuard {
  private final Goal goal;
  private final List<Container> managed;

  /** {@code containers} are those of the goal's image. */
  DockerComposeGuard(Goal goal, List<Container> containers) {
    this.goal = goal;
    this.managed =
        containers.stream()
            .filter(each -> !each.stopped() && !each.composeService().isEmpty())
            .filter(each -> goal.related().composeProjects().contains(each.composeProject()))
            .toList();
  }

  /** The containers that a Puppet run must restart although the resource does not select them. */
  List<String> additions() {
    return goal.origin() != Goal.Origin.PUPPET
        ? List.of()
        : managed.stream()
            .filter(each -> !goal.selection().includes(each) && !mustNotRestart(each))
            .map(Container::name)
            .toList();
  }

  /** Holds a tag that would move from under a container which must not restart. */
  Decision limit(Decision decision) {
    return decision.reason() != Reason.NEW_CONTENT || decision.target() == null
        ? decision
        : contradiction()
            .map(why -> Decision.held(Reason.DECLARED, decision.detail() + "; " + why))
            .orElse(decision);
  }

  Optional<String> warning() {
    if (contradiction().isPresent()) {
      return contradiction().map(why -> "the tag is not updated: " + why);
    }
    Declared puppet = goal.puppet();
    return puppet == null || !puppet.limitsContainers() || additions().isEmpty()
        ? Optional.empty()
        : Optional.of(
            "an update also restarts %s, as docker_compose would without a health gate; add that to containers"
                .formatted(String.join(", ", additions())));
  }

  /** Someone else may have moved the tag. Only a failure makes Puppet skip the project then. */
  static void requireNoneLeftStale(Assessment found) {
    List<Container> stale =
        found.containers().stream()
            .filter(each -> each.stale() && !each.due())
            .map(Assessment.ContainerFinding::container)
            .toList();
    List<Container> exposed = new DockerComposeGuard(found.goal(), stale).managed;
    if (!exposed.isEmpty()) {
      Container first = exposed.get(0);
      throw new AgentException(
          ErrorKind.CONFIG,
          "Docker_compose[%s] is skipped, as it would restart %s on held content (%s); to keep what runs, run `docker tag %s %s`"
              .formatted(
                  first.composeProject(),
                  first.name(),
                  found.restartsHeld() ? found.tag().decision().detail() : "it must not restart",
                  first.imageId(),
                  first.image()));
    }
  }

  private Optional<String> contradiction() {
    return managed.stream()
        .filter(this::mustNotRestart)
        .findFirst()
        .map(
            each ->
                "Docker_compose[%s] would restart %s, against %s; add it to containers, or set ensure => present"
                    .formatted(
                        each.composeProject(),
                        each.name(),
                        Selection.whyExcluded(each).orElse("`containers => []`")));
  }

  private boolean mustNotRestart(Container container) {
    Declared puppet = goal.puppet();
    return puppet != null
        && !goal.selection().names(container)
        && !puppet.containers().contains(container.name())
        && !puppet.containers().contains(container.composeService())
        && (puppet.noContainers() || !Selection.followsItsImage(container));
  }
}
