package io.github.dockerdigest.plan;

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
 * The images of running containers. The tag can be ahead of all of them, on content that has never
 * run and may be broken.
 */
record RunningImages(List<LocalImage> images) {

  static RunningImages of(Stream<ObservedContainer> containers) {
    return new RunningImages(
        containers
            .filter(each -> !each.container().stopped())
            .flatMap(each -> Stream.ofNullable(each.image()))
            .toList());
  }

  /** Those of the due containers come first, as a rollback gives the tag their content. */
  static RunningImages of(ImagePlan plan, Predicate<Container> counts) {
    return of(
        plan.containers().stream()
            .filter(each -> counts.test(each.container()))
            .sorted(Comparator.comparing(each -> !each.due()))
            .map(ContainerPlan::observed));
  }

  /** If nothing runs, the images of the due workloads that lost their container in a crash. */
  RunningImages orCrashed(ImagePlan plan) {
    Stream<LocalImage> crashed =
        plan.fromRecord().stream()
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
