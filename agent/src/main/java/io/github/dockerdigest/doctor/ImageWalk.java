package io.github.dockerdigest.doctor;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.PlatformImage;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.registry.Head;
import io.github.dockerdigest.registry.Registries;
import io.github.dockerdigest.registry.Route;
import io.github.dockerdigest.resolve.Remote;
import io.github.dockerdigest.resolve.RemoteImages;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The steps to one image: its mirrors, the way to its registry, the login and the manifest. */
final class ImageWalk {
  private final Remote remote;
  private final Reference image;
  private final Repository repository;
  private final List<Platform> platforms;
  private final List<Step> steps = new ArrayList<>();

  /** With no platform, every one in the index is looked at. */
  ImageWalk(Remote remote, Reference image, List<Platform> platforms) {
    this.remote = remote;
    this.image = image;
    this.repository = image.repository();
    this.platforms = platforms;
  }

  List<Step> steps() {
    Registries registries = remote.registries().get();
    registries.mirrorRoutes(repository).forEach(mirror -> steps.add(mirror(mirror)));
    boolean mirrored = steps.stream().anyMatch(step -> step.status() == Step.Outcome.OK);
    for (Step step : RouteWalk.steps(registries.route(repository), remote.deadline())) {
      steps.add(mirrored ? step.tolerated() : step);
    }
    if (steps.stream().noneMatch(Step::failed)) {
      fetch(registries);
    }
    return steps;
  }

  private Step mirror(Route route) {
    return RouteWalk.steps(route, remote.deadline()).stream()
        .filter(Step::failed)
        .findFirst()
        .map(step -> step.named("mirror").tolerated())
        .orElse(Step.passed("mirror", route.name() + " answers"));
  }

  /** Only the registry's answer about the image shows whether the login is good. */
  private void fetch(Registries registries) {
    Step credentials = Step.attempt("credentials", this::describeLogin);
    Step manifest = Step.attempt("manifest", () -> describeManifest(registries));
    if (credentials.failed() && manifest.detail().contains(credentials.detail())) {
      steps.add(credentials);
    } else if (manifest.errorKind() == ErrorKind.UNAUTHORIZED) {
      String detail = credentials.detail() + "; " + manifest.detail();
      steps.add(new Step("credentials", Step.Outcome.FAILED, detail, ErrorKind.UNAUTHORIZED));
    } else {
      steps.add(credentials.tolerated());
      // A container may run under emulation, which `check` learns from its local image.
      steps.add(manifest.errorKind() == ErrorKind.NO_PLATFORM ? manifest.tolerated() : manifest);
    }
  }

  private String describeLogin() {
    return remote
        .keychain()
        .login(repository, remote.deadline())
        .map(login -> "from " + login.source())
        .orElse("none for " + repository.host());
  }

  private String describeManifest(Registries registries) {
    Digest top = image.digest();
    String found = "pinned";
    if (top == null) {
      Head head =
          registries
              .open(repository, deadline -> remote.keychain().find(repository, deadline))
              .head(requireNonNull(image.tag()), remote.deadline());
      top = head.digest();
      found = "from " + head.endpoint();
    }
    RemoteImages images = remote.open(repository, Optional.empty());
    String pullable = "%s %s; it can be pulled".formatted(top.abbreviated(), found);
    if (platforms.isEmpty()) {
      images.proveWhole(top);
      return pullable;
    }
    PlatformImage selected = images.select(top, platforms);
    images.prove(selected);
    return pullable + " for " + selected.platform();
  }
}
