package io.github.dockerdigest.observe;

import static java.util.Objects.requireNonNullElseGet;

import io.github.dockerdigest.image.PlatformImage;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Change;
import io.github.dockerdigest.resolve.ImageResolver;
import io.github.dockerdigest.resolve.Platforms;
import io.github.dockerdigest.workload.NewDependency;
import java.util.Optional;

/**
 * The pull of a {@link NewDependency}'s image. The agent makes it, because Compose would pull by
 * tag, and check no signature.
 */
public record DependencyPull(Reference name, PlatformImage image) {
  /** Empty if there is nothing to pull. Throws if the image cannot be pulled or is not signed. */
  static Optional<DependencyPull> of(Observer observer, NewDependency dependency) {
    Reference name = dependency.image();
    if (!dependency.mayPull() || observer.images().find(name.localName(), null).isPresent()) {
      return Optional.empty();
    }
    Platforms platforms =
        dependency.platform() == null
            ? Platforms.firstOf(observer.engine().platformsToPull(null))
            : Platforms.only(dependency.platform());
    ImageResolver resolver = observer.open(name);
    return Optional.of(requireNonNullElseGet(name.digest(), resolver::latest))
        .map(top -> resolver.verify(resolver.requireSigned(top, platforms), platforms).get(0))
        .map(image -> new DependencyPull(name, image));
  }

  public Change change() {
    return new Change(
        Change.Verb.PULL,
        name.toString(),
        name.pinnedTo(image.version().digest()).familiar(),
        "a Compose service now depends on it");
  }
}
