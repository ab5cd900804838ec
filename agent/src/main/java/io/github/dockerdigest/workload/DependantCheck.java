package io.github.dockerdigest.workload;

import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.spec.Selection;
import java.util.Optional;

/**
 * Checks that a container (the dependant) can be recreated together with the container (the target)
 * whose namespaces or volumes it shares.
 */
final class DependantCheck {
  private final HostImages images;
  private final Selection selection;

  DependantCheck(HostImages images, Selection selection) {
    this.selection = selection;
    this.images = images;
  }

  /**
   * A dependent container is recreated from its tag. That must not update it to an image that
   * nobody requested.
   *
   * @param selected whether the update also selects the dependant
   * @param recreatable whether the driver of {@code target} can recreate the dependant
   */
  void check(Inspection target, Inspection dependant, boolean selected, boolean recreatable) {
    Optional<Content> runs = content(dependant.container().imageId());
    // `*` does not select a stopped container. It is updated anyway, as it could not start again
    // once the target is replaced.
    boolean sameTag = target.container().reference().equals(dependant.container().reference());
    boolean follows = selected || (sameTag && dependant.container().stopped());
    boolean unchanged =
        dependant
            .container()
            .reference()
            .filter(name -> follows || !sameTag)
            .flatMap(name -> content(name.localName()))
            .filter(tagged -> follows || tagged.sameAs(runs.orElse(null)))
            .isPresent();
    String shares = dependant + " shares its namespaces or volumes, and ";
    if (!unchanged) {
      throw Refusals.of(
          target, shares + "would be recreated from a different image", "update both together");
    }
    if (!selected && dependant.autoRemove() && dependant.attached()) {
      throw Refusals.of(
          target, shares + "is a session or a job, which would be run again", "wait until it ends");
    }
    if (!recreatable || !(selected || selection.followsItsImage(dependant.container()))) {
      throw Refusals.of(
          target,
          shares + "cannot be recreated with it",
          "put both in one Compose project, or restart them by hand");
    }
  }

  private Optional<Content> content(Object image) {
    return images.find(image, null).map(LocalImage::content);
  }
}
