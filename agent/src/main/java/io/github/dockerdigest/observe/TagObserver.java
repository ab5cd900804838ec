package io.github.dockerdigest.observe;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.PlatformImage;
import io.github.dockerdigest.image.SourceLink;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.plan.Difference;
import io.github.dockerdigest.plan.ObservedImage.ObservedTag;
import io.github.dockerdigest.plan.TagPlanner;
import io.github.dockerdigest.plan.Upstream;
import io.github.dockerdigest.resolve.Follower;
import io.github.dockerdigest.resolve.Platforms;
import io.github.dockerdigest.resolve.Resolved;
import io.github.dockerdigest.spec.Caller;
import io.github.dockerdigest.spec.ImageSpec;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads what the registry has for one local tag. An unchanged tag costs one HEAD request. The local
 * tag is a {@link Follower} of the registry's tag, and the two are compared by {@link Content}. A
 * "pin" is a digest that the user or Puppet has fixed.
 */
final class TagObserver {
  private static final String FOLLOWER = "tag";

  private final Observer observer;
  private final ImageSpec spec;
  private final UpstreamReader registry;
  private final Platform platform;
  private @Nullable LocalImage local;

  TagObserver(
      Observer observer, ImageSpec spec, UpstreamReader registry, @Nullable LocalImage local) {
    this.observer = observer;
    this.spec = spec;
    this.registry = registry;
    this.local = local;
    this.platform =
        requireNonNullElse(
            spec.policy().platform(),
            local == null ? observer.engine().info().platform() : local.content().platform());
  }

  ObservedTag observe() {
    Digest pin = spec.pin();
    Upstream upstream =
        TagPlanner.byEnsure(spec, local != null).isPresent()
            ? Upstream.NOT_ASKED
            : UpstreamReader.attempt(() -> pin == null ? follow() : readPin(pin));
    if (local != null && local.lacksDetails() && upstream.error() == null) {
      // Containers are compared with this image, and one whose details the engine omits equals only
      // itself.
      completeLocal();
    }
    boolean differs = upstream.differsFrom(local == null ? null : local.content());
    Digest localDigest = localDigest(pin == null ? upstream.digest() : pin);
    return new ObservedTag(
        local,
        platform,
        localDigest,
        upstream,
        pin != null && !differs && upstream.error() == null ? readTagOfPin() : Upstream.NOT_ASKED,
        !differs || pin != null || !spec.isDiscovered() || wasPulled(localDigest),
        differs
            ? SourceLink.of(observer.images().defaultsOf(requireNonNull(upstream.offered())))
            : SourceLink.NONE);
  }

  private Upstream follow() {
    Resolved latest = registry.resolver().resolve(platforms(), follower());
    if (latest.unchanged()) {
      if (!latest.waiting()) {
        registry.store(
            tag ->
                tag.withAnswer(latest.digest())
                    .withConfirmed(latest.digest())
                    .withWaiting(FOLLOWER, null));
      }
      return Upstream.unchanged(latest.digest(), latest.hold());
    }
    completeLocal();
    if (local == null) {
      return Upstream.offering(latest.version(), List.of(), null);
    }
    Upstream offer = registry.offer(FOLLOWER, local.content(), latest, platforms());
    return offer.differsFrom(local.content())
        ? offer
        : offer.withMetadataChange(metadataChange(latest.images().get(0)));
  }

  private Upstream readPin(Digest pin) {
    if (localHas(pin)
        || (spec.image().digest() != null && local != null && hasWantedPlatform(local))) {
      return Upstream.unchanged(pin, null);
    }
    ImageVersion pinned =
        observer
            .images()
            .find(spec.repository().at(pin), spec.policy().platform())
            .filter(image -> hasWantedPlatform(image) && !image.lacksDetails())
            .map(image -> new ImageVersion(pin, image.content()))
            .orElseGet(() -> registry.remote().select(pin, platforms()).get(0).version());
    completeLocal();
    return Upstream.offering(pinned, List.of(), null);
  }

  private Upstream readTagOfPin() {
    // If Puppet supplies the digest, collecting facts must not cost a request on every node.
    boolean pinnedByPuppet = spec.ensure().digest() != null && spec.caller() != Caller.COMMAND;
    return spec.image().tag() == null || spec.isResource() || pinnedByPuppet
        ? Upstream.NOT_ASKED
        : UpstreamReader.attempt(() -> Upstream.unchanged(registry.resolver().latest(), null));
  }

  private Follower follower() {
    String id = local == null ? "" : local.id().toString();
    return local == null || !hasWantedPlatform(local)
        ? new Follower(FOLLOWER, id, localDigest(null), Set.of(), null)
        : new Follower(
            FOLLOWER,
            id,
            localDigest(null),
            Set.copyOf(local.digestsIn(spec.repository())),
            new Follower.Local(local.content(), local.created()));
  }

  private String metadataChange(PlatformImage offered) {
    Digest before = localDigest(null);
    return before == null
        ? "same content, built or loaded here"
        : registry
            .remote()
            .findPrevious(before, platform)
            .map(previous -> Difference.inMetadata(previous, offered))
            .orElse(Difference.UNEXPLAINED);
  }

  /** False if the local image may have been built on this host. */
  private boolean wasPulled(@Nullable Digest digest) {
    Digest confirmed = registry.record().tag().confirmed();
    LocalImage image = local;
    if (image == null) {
      // A prune may have removed the tag of an image that Puppet has been following.
      return spec.puppet() != null && confirmed != null;
    }
    if (digest == null) {
      // `prune --all` removes the digest from an image that is in use, if it has another name. So
      // look for it in the records of all tags: during a move to a newer tag, the older tag has it.
      return observer.resolver().state().images().all().stream()
          .filter(record -> record.image().repository().equals(spec.repository()))
          .flatMap(record -> Stream.ofNullable(record.tag().confirmed()))
          .flatMap(known -> registry.remote().findPrevious(known, platform).stream())
          .anyMatch(known -> known.content().sameAs(image.content()));
    }
    if (digest.equals(confirmed)) {
      return true;
    }
    boolean pulled =
        observer.engine().info().store().repoDigestProvesPull()
            || registry.remote().stillHas(digest);
    if (pulled) {
      registry.store(tag -> tag.withConfirmed(digest));
    }
    return pulled;
  }

  /** An image can have several digests. This picks the one that is most useful in a report. */
  private @Nullable Digest localDigest(@Nullable Digest preferred) {
    Digest shown =
        preferred != null && localHas(preferred) ? preferred : registry.record().tag().confirmed();
    return local == null ? null : local.digestIn(spec.repository(), shown).orElse(null);
  }

  private void completeLocal() {
    if (local != null) {
      local = registry.complete(local, observer.images(), spec.policy().platform());
    }
  }

  private Platforms platforms() {
    return observer.platformsToPull(spec, local == null ? null : platform);
  }

  private boolean localHas(Digest digest) {
    return local != null
        && local.digestsIn(spec.repository()).contains(digest)
        && hasWantedPlatform(local);
  }

  private boolean hasWantedPlatform(LocalImage image) {
    return image.content().platform().equals(platform);
  }
}
