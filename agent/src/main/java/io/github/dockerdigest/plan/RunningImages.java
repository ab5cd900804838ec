package io.github.dockerdigest.plan;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.ImagePlan.ContainerPlan;
import io.github.dockerdigest.plan.ObservedImage.ObservedContainer;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The images of running containers. The local tag may point at a newer image than all of them,
 * which has never run and may be broken. Images are compared by {@link Content}.
 */
record RunningImages(List<LocalImage> images) {

  static RunningImages of(Stream<ObservedContainer> containers) {
    return new RunningImages(
        containers
            .filter(each -> !each.container().stopped())
            .flatMap(each -> Stream.ofNullable(each.image()))
            .toList());
  }

  /**
   * The images of the containers that this run restarts come first, as a rollback sets the tag to
   * the first image.
   */
  static RunningImages of(ImagePlan plan, Predicate<Container> counts) {
    return of(
        plan.containers().stream()
            .filter(each -> counts.test(each.container()))
            .sorted(Comparator.comparing(each -> !each.due()))
            .map(ContainerPlan::observed));
  }

  /**
   * If nothing runs, the images of the workloads to restart that lost their container in a crash.
   */
  RunningImages orCrashed(ImagePlan plan) {
    Stream<LocalImage> crashed =
        plan.crashedWorkloads().stream()
            .flatMap(each -> Stream.ofNullable(each.image()))
            .filter(image -> !plan.observed().record().quarantines(image.content()));
    return images.isEmpty() ? new RunningImages(crashed.toList()) : this;
  }

  boolean includes(LocalImage tagged) {
    return images.stream().anyMatch(image -> image.content().sameAs(tagged.content()));
  }

  /** What runs instead of the tag's content; empty if that content runs too. */
  Optional<LocalImage> insteadOf(LocalImage tagged) {
    return includes(tagged) ? Optional.empty() : images.stream().findFirst();
  }
}
