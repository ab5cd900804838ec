package io.github.dockerdigest.execute;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Progress;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.PlatformImage;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.observe.DependencyPull;
import io.github.dockerdigest.observe.Observer;
import io.github.dockerdigest.plan.ImagePlan;
import io.github.dockerdigest.plan.ImagePlan.ContainerPlan;
import io.github.dockerdigest.plan.ImagePlan.ServicePlan;
import io.github.dockerdigest.resolve.Platforms;
import io.github.dockerdigest.spec.PuppetSpec;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Pulls a plan's new image by digest, and checks that it has the expected {@link Content}. The
 * plan's tag does not move, so no lock is needed.
 */
public final class Puller {
  private static final int ATTEMPTS = 2;

  /** The limit is per registry, so that one that stalls does not block the others. */
  private static final int CONCURRENT_PULLS = 32;

  private final Observer observer;
  private final Engine engine;
  private final ImageRetention retention;
  private final Duration timeout;
  private final Progress progress;
  private final Map<String, Semaphore> slots = new ConcurrentHashMap<>();

  public Puller(Observer observer, ImageRetention retention, Duration timeout, Progress progress) {
    this.observer = observer;
    this.engine = observer.engine();
    this.retention = retention;
    this.timeout = timeout;
    this.progress = progress;
  }

  /** Throws unless the registry still has everything that the plan needs. */
  public void verify(ImagePlan plan) {
    plan.pull()
        .filter(target -> findPulled(plan).isEmpty())
        .ifPresent(target -> verify(plan, target));
    verifyServices(plan);
  }

  /** Empty if the plan has no pull. */
  public Optional<LocalImage> pull(ImagePlan plan) {
    verifyServices(plan);
    Reference image = plan.spec().image();
    return plan.pull()
        .map(
            target ->
                findPulled(plan)
                    .orElseGet(() -> inSlot(image, () -> pull(image, verify(plan, target)))));
  }

  /** Pulls a new Compose dependency's image, and tags it. */
  public void pull(DependencyPull dependency) {
    Reference name = dependency.name();
    LocalImage pulled = inSlot(name, () -> pull(name, dependency.selected()));
    if (name.digest() == null) {
      engine.images().tag(pulled.id(), name);
    }
  }

  /**
   * The current images of the containers to be restarted, if the registry still serves them without
   * Puppet's own login. It costs a HEAD request for each.
   */
  public Set<Digest> pullableOldImages(ImagePlan plan) {
    PuppetSpec puppet = plan.spec().puppet();
    if (plan.observed().host().offline()
        || plan.error().isPresent()
        || (puppet != null && puppet.ownLogin())) {
      return Set.of();
    }
    return plan.containers().stream()
        .filter(ContainerPlan::due)
        .flatMap(each -> Stream.ofNullable(each.observed().image()))
        .distinct()
        .filter(
            image ->
                image.digestsIn(plan.spec().repository()).stream()
                    .limit(1)
                    .anyMatch(observer.open(plan.spec().image()).images()::stillHas))
        .map(LocalImage::id)
        .collect(Collectors.toSet());
  }

  private void verifyServices(ImagePlan plan) {
    for (ServicePlan service : plan.servicesDue()) {
      ImageVersion target = service.decision().target();
      if (target != null && !plan.spec().isRollback()) {
        observer
            .open(plan.spec().image())
            .verify(target.digest(), Platforms.eachOf(engine.swarm().nodes().platforms()));
      }
    }
  }

  private LocalImage inSlot(Reference image, Supplier<LocalImage> pull) {
    Semaphore slot =
        slots.computeIfAbsent(
            image.repository().host(), host -> new Semaphore(CONCURRENT_PULLS, true));
    // This wait ends, because each pull that holds a slot has a deadline.
    slot.acquireUninterruptibly();
    try {
      return pull.get();
    } finally {
      progress.clear(image);
      slot.release();
    }
  }

  /**
   * An image that is pulled by digest has no tag yet, so a prune may remove it at once; the pull is
   * then repeated.
   */
  private LocalImage pull(Reference image, PlatformImage verified) {
    ImageVersion target = verified.version();
    Reference source = sourceOf(image.repository(), verified);
    String activity = "pulling " + image.familiar();
    progress.show(image, activity);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      engine
          .images()
          .pull(
              source,
              verified.platform(),
              observer.logins().forEngine(image.repository()),
              timeout,
              (pulled, done, total) -> progress.show(image, activity, done, total));
      Optional<LocalImage> pulled = find(source, target);
      if (pulled.isPresent()) {
        retention.notePulled(image, pulled.get().id());
        return pulled.get();
      }
    }
    throw new AgentException(
        ErrorCode.PULL_MISMATCH,
        "the engine reported a pull of %s, but does not have that content for %s; see its log and its mirrors"
            .formatted(source.familiar(), target.content().platform()));
  }

  private PlatformImage verify(ImagePlan plan, ImageVersion target) {
    Platform local = plan.tag().local() == null ? null : plan.tag().platform();
    return observer
        .open(plan.spec().image())
        .verify(target.digest(), observer.platformsToPull(plan.spec(), local))
        .get(0);
  }

  /**
   * The reference to pull. Docker's classic image store lets only one image have an index's digest,
   * so a second platform is pulled by the digest of its own manifest.
   */
  private Reference sourceOf(Repository repository, PlatformImage image) {
    Reference index = repository.at(image.version().digest());
    boolean taken =
        engine.info().store().idIsConfigDigest() && engine.images().find(index).isPresent();
    return taken ? repository.at(image.manifestDigest()) : index;
  }

  private Optional<LocalImage> findPulled(ImagePlan plan) {
    return plan.pull()
        .flatMap(target -> find(plan.spec().repository().at(target.digest()), target));
  }

  private Optional<LocalImage> find(Reference name, ImageVersion target) {
    return observer
        .images()
        .find(name, target.content().platform())
        .filter(image -> image.content().sameAs(target.content()));
  }
}
