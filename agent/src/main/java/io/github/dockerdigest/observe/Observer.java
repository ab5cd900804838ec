package io.github.dockerdigest.observe;

import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Inventory;
import io.github.dockerdigest.plan.ObservedImage;
import io.github.dockerdigest.plan.ObservedImage.ObservedService;
import io.github.dockerdigest.plan.ObservedImage.ObservedTag;
import io.github.dockerdigest.plan.Tracking;
import io.github.dockerdigest.plan.Upstream;
import io.github.dockerdigest.resolve.ImageResolver;
import io.github.dockerdigest.resolve.Logins;
import io.github.dockerdigest.resolve.Platforms;
import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.Intervention;
import io.github.dockerdigest.spec.PolicySettings;
import io.github.dockerdigest.spec.PuppetSpec;
import io.github.dockerdigest.workload.HostImages;
import io.github.dockerdigest.workload.WorkloadDrivers;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects what the planner needs to know about an image. It changes nothing in the engine. A
 * registry's error is part of the result, and an engine's error is thrown.
 */
public record Observer(
    Engine engine,
    HostImages images,
    WorkloadDrivers drivers,
    Resolver resolver,
    Logins logins,
    PolicySettings settings,
    HealthObserver health,
    Intervention intervention) {

  /** The same observer, using the registries' cached answers and sending them no request. */
  public Observer offline() {
    return new Observer(
        engine, images, drivers, resolver.offline(), logins, settings, health, intervention);
  }

  /** The same observer, which waits for no registry beyond {@code end}. */
  public Observer until(Deadline end) {
    return new Observer(
        engine, images, drivers, resolver.until(end), logins, settings, health, intervention);
  }

  /** The same observer, with the options of an operator's command, such as {@code --now}. */
  public Observer by(Intervention command) {
    return new Observer(engine, images, drivers, resolver, logins, settings, health, command);
  }

  public boolean isOffline() {
    return resolver.remote().offline();
  }

  public ObservedImage observe(ImageSpec spec, Inventory inventory) {
    return observe(spec, inventory, null);
  }

  /** {@code tracking} is set if {@code spec} is for a newer tag than the one that was requested. */
  public ObservedImage observe(ImageSpec spec, Inventory inventory, @Nullable Tracking tracking) {
    ObservedImage observed = new ImageObserver(this, spec, inventory, tracking).observe();
    PuppetSpec puppet = observed.spec().puppet();
    // Only Puppet has this image's password, so use the registry's cached answer.
    return puppet != null && puppet.ownLogin() && !spec.isResource() && isUnauthorized(observed)
        ? new ImageObserver(offline(), spec, inventory, tracking).observe()
        : observed;
  }

  /** The platforms to pull, in order of preference. {@code local} is the local image's platform. */
  public Platforms platformsToPull(ImageSpec spec, @Nullable Platform local) {
    Platform chosen = spec.policy().platform();
    return Platforms.firstOf(chosen == null ? engine.platformsToPull(local) : List.of(chosen));
  }

  public ImageResolver open(Reference image) {
    return resolver.open(image, logins.puppetLoginFor(image));
  }

  private static boolean isUnauthorized(ObservedImage observed) {
    return Stream.concat(
            Stream.ofNullable(observed.tag()).map(ObservedTag::upstream),
            observed.services().stream().map(ObservedService::upstream))
        .map(Upstream::error)
        .anyMatch(error -> error != null && error.kind() == ErrorKind.UNAUTHORIZED);
  }
}
