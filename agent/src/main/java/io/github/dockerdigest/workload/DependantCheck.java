package io.github.dockerdigest.workload;

import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.inventory.LocalImage;
import java.util.Optional;

/** Decides whether a container may be made again because the one that it is tied to is. */
final class DependantCheck {
  private final HostImages images;

  DependantCheck(HostImages images) {
    this.images = images;
  }

  /**
   * A dependant is made again from its tag, which must not hand it an update that nobody asked for.
   *
   * @param selected whether the update is meant for it too
   * @param recreatable whether the owner of both can do it
   */
  void vet(Inspection owner, Inspection dependant, boolean selected, boolean recreatable) {
    Optional<Content> runs = content(dependant.container().imageId());
    // No wildcard selects a stopped container, but it could not start again without its owner.
    boolean sameTag = owner.container().reference().equals(dependant.container().reference());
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
          owner, shares + "would come back on other content", "bring that one up to date with it");
    }
    if (!selected && dependant.autoRemove() && dependant.attached()) {
      throw Refusals.of(
          owner, shares + "is a session or a job, which would be run again", "let that one end");
    }
    if (!recreatable || !(selected || Selection.followsItsImage(dependant.container()))) {
      throw Refusals.of(
          owner,
          shares + "cannot be recreated with it",
          "put both in one Compose project, or restart them by hand");
    }
  }

  private Optional<Content> content(Object image) {
    return images.find(image, null).map(LocalImage::content);
  }
}
