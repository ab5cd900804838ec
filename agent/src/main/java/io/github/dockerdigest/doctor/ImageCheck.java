package io.github.dockerdigest.doctor;

import static java.util.Objects.requireNonNullElseGet;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.PlatformImage;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.plan.Signature;
import io.github.dockerdigest.registry.Registries;
import io.github.dockerdigest.registry.Route;
import io.github.dockerdigest.resolve.ImageResolver;
import io.github.dockerdigest.resolve.Platforms;
import io.github.dockerdigest.resolve.Remote;
import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.verify.RepositorySignatures;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Checks one image: its mirrors, the connection to its registry, the credentials, the manifest and
 * the signature.
 */
final class ImageCheck {
  private final Resolver resolver;
  private final Remote remote;
  private final Reference image;
  private final Repository repository;
  private final List<Platform> platforms;
  private final List<Step> steps = new ArrayList<>();

  /** If {@code platforms} is empty, every platform in the index is checked. */
  ImageCheck(Resolver resolver, Reference image, List<Platform> platforms) {
    this.resolver = resolver;
    this.remote = resolver.remote();
    this.image = image;
    this.repository = image.repository();
    this.platforms = platforms;
  }

  List<Step> steps() {
    Registries registries = remote.registries().get();
    registries.mirrorRoutes(repository).forEach(mirror -> steps.add(mirror(mirror)));
    boolean mirrored = steps.stream().anyMatch(step -> step.status() == Step.Outcome.OK);
    for (Step step : RouteCheck.steps(registries.route(repository), remote.deadline())) {
      steps.add(mirrored ? step.asWarning() : step);
    }
    if (steps.stream().noneMatch(Step::failed)) {
      checkManifest();
    }
    if (!resolver.verifier().rules().isEmpty() && steps.stream().noneMatch(Step::failed)) {
      checkSignature();
    }
    return steps;
  }

  private Step mirror(Route route) {
    return RouteCheck.steps(route, remote.deadline()).stream()
        .filter(Step::failed)
        .findFirst()
        .map(step -> step.named("mirror").asWarning())
        .orElse(Step.passed("mirror", route.name() + " answers"));
  }

  /** Only a request for the manifest shows whether the credentials are valid. */
  private void checkManifest() {
    Step credentials = Step.attempt("credentials", this::describeLogin);
    Step manifest = Step.attempt("manifest", this::describeManifest);
    if (credentials.failed() && manifest.detail().contains(credentials.detail())) {
      steps.add(credentials);
    } else if (manifest.errorKind() == ErrorKind.UNAUTHORIZED) {
      String detail = credentials.detail() + "; " + manifest.detail();
      steps.add(new Step("credentials", Step.Outcome.FAILED, detail, ErrorKind.UNAUTHORIZED));
    } else {
      steps.add(credentials.asWarning());
      // Only a warning, because a container may run under emulation.
      steps.add(manifest.errorKind() == ErrorKind.NO_PLATFORM ? manifest.asWarning() : manifest);
    }
  }

  private void checkSignature() {
    resolver
        .verifier()
        .open(repository)
        .filter(RepositorySignatures::needsCosign)
        .ifPresent(
            signatures ->
                steps.add(Step.attempt("cosign", () -> "at " + signatures.requireCosign())));
    if (steps.stream().noneMatch(Step::failed)) {
      Step signature = Step.attempt("signature", this::describeSignature);
      steps.add(signature.errorKind() == ErrorKind.NO_PLATFORM ? signature.asWarning() : signature);
    }
  }

  private String describeSignature() {
    ImageResolver lookup = resolver.open(image);
    Digest top = requireNonNullElseGet(image.digest(), lookup::latest);
    Optional<Signature> signature = lookup.signature(top, wanted());
    if (signature.isPresent() && !signature.get().verified()) {
      throw signature.get().refusal(image);
    }
    return signature
        .map(Signature::detail)
        .orElse("not needed: no rule of verify covers " + repository);
  }

  private Platforms wanted() {
    return platforms.isEmpty() ? Platforms.ALL : Platforms.firstOf(platforms);
  }

  private String describeLogin() {
    return remote
        .keychain()
        .login(repository, remote.deadline())
        .map(login -> "from " + login.source())
        .orElse("none for " + repository.host());
  }

  private String describeManifest() {
    ImageResolver lookup = resolver.open(image);
    Digest pin = image.digest();
    Digest top = pin == null ? lookup.head().digest() : pin;
    String source = pin == null ? "from " + lookup.head().endpoint() : "pinned";
    List<PlatformImage> verified = lookup.verify(top, wanted());
    return "%s %s; it can be pulled%s"
        .formatted(
            top.abbreviated(),
            source,
            verified.isEmpty() ? "" : " for " + verified.get(0).platform());
  }
}
