package io.github.dockerdigest.observe;

import static java.util.Objects.requireNonNullElseGet;

import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.PlatformImage;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Change;
import io.github.dockerdigest.resolve.ImageResolver;
import io.github.dockerdigest.resolve.Platforms;
import io.github.dockerdigest.workload.NewDependency;
import java.util.List;
import java.util.Optional;

/**
 * A {@link NewDependency}'s image that is not on the host. The agent pulls it, because Compose
 * would pull by tag, and check no signature.
 */
public record DependencyPull(Reference name, PlatformImage selected) {
  /** Empty if there is nothing to pull. Throws if the image cannot be pulled or is not signed. */
  static Optional<DependencyPull> of(Observer observer, NewDependency dependency) {
    Reference name = dependency.image();
    Platform wanted = dependency.platform();
    boolean present =
        observer
            .images()
            .find(name.localName(), wanted)
            .filter(
                image -> wanted == null || wanted.runnable().contains(image.content().platform()))
            .isPresent();
    if (present || !dependency.mayPull()) {
      return Optional.empty();
    }
    Platforms platforms =
        Platforms.firstOf(
            wanted == null ? observer.engine().platformsToPull(null) : List.of(wanted));
    ImageResolver resolver = observer.open(name);
    Digest top =
        resolver.requireSigned(requireNonNullElseGet(name.digest(), resolver::latest), platforms);
    return Optional.of(new DependencyPull(name, resolver.verify(top, platforms).get(0)));
  }

  public Change change() {
    return new Change(
        Change.Verb.PULL,
        name.toString(),
        name.pinnedTo(selected.version().digest()).familiar(),
        "a Compose service now depends on it");
  }
}
