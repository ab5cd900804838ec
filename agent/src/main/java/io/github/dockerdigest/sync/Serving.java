package io.github.dockerdigest.sync;

import io.github.dockerdigest.engine.Container;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.engine.LocalImage;
import java.util.List;
import java.util.Optional;

/** A tag can be ahead of all its containers, on content that has never run and may be bad. */
final class Serving {
  private Serving() {}

  /** What the running ones have in place of the tag's content; empty where any has that. */
  static Optional<LocalImage> insteadOf(
      LocalImage tagged, List<Container> containers, Host host, Goal goal) {
    List<LocalImage> served = images(containers, host, goal);
    return has(served, tagged) ? Optional.empty() : served.stream().findFirst();
  }

  static boolean includes(LocalImage tagged, List<Container> containers, Host host, Goal goal) {
    return has(images(containers, host, goal), tagged);
  }

  private static boolean has(List<LocalImage> served, LocalImage tagged) {
    return served.stream().anyMatch(image -> image.content().sameAs(tagged.content()));
  }

  private static List<LocalImage> images(List<Container> containers, Host host, Goal goal) {
    return containers.stream()
        .filter(
            each ->
                host.engine().containers().find(each.id()).filter(Inspection::running).isPresent())
        .flatMap(each -> host.images().find(each.imageId(), goal.policy().platform()).stream())
        .toList();
  }
}
