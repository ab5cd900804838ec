package io.github.dockerdigest.plan;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.ImagePlan.ContainerPlan;
import io.github.dockerdigest.plan.ImagePlan.ServicePlan;
import io.github.dockerdigest.plan.ObservedImage.ObservedService;
import io.github.dockerdigest.spec.ImageSpec;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans the {@code rollback} command: the previous content, for all that runs the current one. */
final class RollbackPlanner {
  private RollbackPlanner() {}

  /** {@code status} is the plan for an update, of which only the statuses are kept. */
  static ImagePlan plan(ImagePlan status) {
    ObservedImage observed = status.observed();
    ImageSpec spec = observed.spec();
    if (spec.pin() != null) {
      throw new AgentException(
          ErrorCode.IMAGE_PINNED,
          "%s is pinned to %s; change the pin instead"
              .formatted(spec.image().familiar(), spec.pin()));
    }
    RestartScope scope = RestartScope.of(observed);
    LocalImage current = observed.tag() == null ? null : observed.tag().local();
    LocalImage previous = current == null ? null : previous(observed, current, scope).orElse(null);
    ImagePlan plan =
        new ImagePlan(
            observed,
            status.tag().with(status.tag().decision().withoutTarget()),
            List.of(),
            status.containers().stream()
                .map(
                    each ->
                        new ContainerPlan(
                            each.observed(),
                            each.stale(),
                            each.skipped(),
                            current != null
                                && previous != null
                                && scope.includes(each.observed())
                                && each.observed().runs(current.content())))
                .toList(),
            status.services().stream()
                .map(
                    each ->
                        new ServicePlan(
                            each.observed(), each.decision(), previous(observed, each.observed())))
                .toList(),
            false,
            previous);
    if (!plan.hasWork()) {
      throw new AgentException(
          ErrorCode.NO_PREVIOUS_IMAGE,
          "this host keeps no previous content of %s to roll back to; pin an earlier digest from `docker-digest history`"
              .formatted(spec.image().familiar()));
    }
    return plan;
  }

  /** What the containers still run if the tag is ahead of them, or else the newest kept image. */
  private static Optional<LocalImage> previous(
      ObservedImage observed, LocalImage current, RestartScope scope) {
    RunningImages running =
        RunningImages.of(observed.containers().stream().filter(scope::includes));
    return Stream.concat(running.insteadOf(current).stream(), observed.kept().stream())
        .filter(image -> observed.record().canRollBackTo(image.content(), current.content()))
        .findFirst();
  }

  private static @Nullable Reference previous(ObservedImage observed, ObservedService service) {
    Reference before = observed.record().deployed().servicesBefore().get(service.service().name());
    boolean differs =
        before != null
            && before.digest() != null
            && !service.service().digest().equals(Optional.of(before.digest()));
    return differs && service.leader() ? before : null;
  }
}
