package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.plan.ImagePlan.ContainerPlan;
import io.github.dockerdigest.plan.ObservedImage.ObservedContainer;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.PuppetSpec;
import io.github.dockerdigest.spec.Selection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Keeps puppetlabs-docker's {@code docker_compose} from deploying an image. That resource runs
 * {@code compose up}, without a health check, as soon as the tag of one of its containers has
 * moved. So those containers are updated with the tag, or else the tag is held.
 *
 * @param managed the running containers of the image that belong to such a project
 */
record DockerComposeGuard(ImageSpec spec, List<Container> managed) {

  static DockerComposeGuard of(ObservedImage observed) {
    return of(observed.spec(), observed.containers().stream().map(ObservedContainer::container));
  }

  private static DockerComposeGuard of(ImageSpec spec, Stream<Container> containers) {
    return new DockerComposeGuard(
        spec,
        containers
            .filter(each -> !each.stopped() && !each.composeService().isEmpty())
            .filter(each -> spec.related().composeProjects().contains(each.composeProject()))
            .toList());
  }

  /** The containers that a Puppet run must restart although the resource does not select them. */
  List<String> additions() {
    return managed.stream()
        .filter(
            each -> spec.isResource() && !spec.selection().includes(each) && !mustNotRestart(each))
        .map(Container::name)
        .toList();
  }

  /**
   * Holds the update if moving the tag would make {@code docker_compose} restart a container that
   * must not be restarted.
   */
  Decision limit(Decision decision) {
    return decision.reason() != Reason.NEW_CONTENT
        ? decision
        : conflict()
            .map(why -> Decision.held(Reason.DECLARED, decision.detail() + "; " + why))
            .orElse(decision);
  }

  Optional<String> warning() {
    if (conflict().isPresent()) {
      return conflict().map(why -> "the tag is not updated: " + why);
    }
    PuppetSpec puppet = spec.puppet();
    return puppet == null || puppet.containers() == null || additions().isEmpty()
        ? Optional.empty()
        : Optional.of(
            "an update also restarts %s, as docker_compose would without a health gate; add that to containers"
                .formatted(String.join(", ", additions())));
  }

  /**
   * Throws if {@code docker_compose} would restart a container that this run leaves on old content,
   * as after someone else has moved the tag. Only a failed resource makes Puppet skip the project.
   */
  static void requireNoneLeftStale(ImagePlan plan) {
    Stream<Container> stale =
        plan.containers().stream()
            .filter(each -> each.stale() && !each.due())
            .map(ContainerPlan::container);
    List<Container> exposed = of(plan.spec(), stale).managed;
    if (!exposed.isEmpty()) {
      Container first = exposed.get(0);
      throw new AgentException(
          ErrorCode.UPDATE_HELD,
          "Docker_compose[%s] is skipped, as it would restart %s on held content (%s); to keep what runs, run `docker tag %s %s`"
              .formatted(
                  first.composeProject(),
                  first.name(),
                  plan.restartsHeld() ? plan.tag().decision().detail() : "it must not restart",
                  first.imageId(),
                  first.image()));
    }
  }

  private Optional<String> conflict() {
    return managed.stream()
        .filter(this::mustNotRestart)
        .findFirst()
        .map(
            each ->
                "Docker_compose[%s] would restart %s, against %s; add it to containers, or set ensure => present"
                    .formatted(
                        each.composeProject(),
                        each.name(),
                        Selection.optOutLabel(each)
                            .map("its label `%s`"::formatted)
                            .orElse(
                                spec.selection().followsItsImage(each)
                                    ? "`containers => []`"
                                    : "`select: labelled`")));
  }

  private boolean mustNotRestart(Container container) {
    PuppetSpec puppet = spec.puppet();
    return puppet != null
        && !spec.selection().names(container)
        && !puppet.lists(container)
        && (puppet.forbidsContainers() || !spec.selection().followsItsImage(container));
  }
}
