package io.github.dockerdigest.observe;

import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Swarm;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.PlatformImage;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.plan.ObservedImage.ObservedService;
import io.github.dockerdigest.plan.Upstream;
import io.github.dockerdigest.resolve.Follower;
import io.github.dockerdigest.resolve.Platforms;
import io.github.dockerdigest.resolve.Resolved;
import io.github.dockerdigest.spec.Action;
import io.github.dockerdigest.spec.ImageSpec;
import io.github.dockerdigest.spec.UpdatePolicy;
import io.github.dockerdigest.workload.HostImages;
import io.github.dockerdigest.workload.SwarmNotes;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Reads what the registry has for swarm services, on every platform of the swarm's nodes. Each
 * service is a {@link Follower} of the tag, with a stored list of the versions that wait for it.
 */
final class ServiceObserver {
  private final Engine engine;
  private final HostImages images;
  private final ImageSpec spec;
  private final UpstreamReader registry;
  private final Swarm.Nodes nodes;
  private final Platforms platforms;

  ServiceObserver(Engine engine, HostImages images, ImageSpec spec, UpstreamReader registry) {
    this.engine = engine;
    this.images = images;
    this.spec = spec;
    this.registry = registry;
    this.nodes = engine.swarm().nodes();
    this.platforms = Platforms.eachOf(nodes.platforms());
  }

  ObservedService observe(Service service, UpdatePolicy labels, Action action) {
    // Read even if nothing has changed, to cache the manifests while the registry still has them.
    Supplier<Optional<ImageVersion>> running = Lazy.of(() -> running(service));
    Upstream upstream = UpstreamReader.attempt(() -> read(service, running));
    boolean known = upstream.error() == null || spec.isRollback();
    boolean job =
        upstream.offered() != null
            && spec.selection().includes(service)
            && engine.swarm().isJob(service);
    return new ObservedService(
        service,
        labels,
        action,
        known ? running.get().orElse(null) : null,
        upstream,
        job,
        nodes.leader());
  }

  private Upstream read(Service service, Supplier<Optional<ImageVersion>> running) {
    String follower = service.toString();
    Digest deployed = service.digest().orElse(null);
    Digest pin = spec.pin();
    if (pin != null) {
      return pin.equals(deployed)
          ? Upstream.unchanged(pin, null)
          : Upstream.offering(
              version(pin, registry.remote().select(pin, platforms)), List.of(), null);
    }
    Resolved latest =
        registry
            .resolver()
            .resolve(platforms, Follower.byDigest(follower, service.image(), deployed));
    if (latest.unchanged()) {
      registry.forgetCandidates(follower);
      return Upstream.unchanged(latest.digest(), latest.hold());
    }
    return registry.offer(
        follower, running.get().map(ImageVersion::content).orElse(null), latest, platforms);
  }

  private Optional<ImageVersion> running(Service service) {
    return SwarmNotes.digestOf(engine, service)
        .flatMap(this::fromRegistry)
        .or(() -> service.digest().flatMap(this::fromThisNode));
  }

  private Optional<ImageVersion> fromRegistry(Digest digest) {
    List<PlatformImage> found = registry.remote().findPrevious(digest, platforms);
    return found.isEmpty() ? Optional.empty() : Optional.of(version(digest, found));
  }

  /**
   * For a digest that the registry has deleted. The local image can replace it only if all nodes
   * have the same platform.
   */
  private Optional<ImageVersion> fromThisNode(Digest digest) {
    return images
        .find(spec.repository().at(digest), null)
        .filter(image -> nodes.platforms().size() == 1)
        .map(image -> new ImageVersion(digest, image.content()));
  }

  private static ImageVersion version(Digest digest, List<PlatformImage> images) {
    return new ImageVersion(
        digest, Content.across(images.stream().map(PlatformImage::content).toList()));
  }
}
