package io.github.dockerdigest.copy;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.TagVersion;
import io.github.dockerdigest.registry.DirectRepository;
import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.resolve.TagAnswer;
import io.github.dockerdigest.resolve.TagTarget;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Decides which digest a copy's target tag should have. An out-of-date replica of the source
 * registry must not move the target back to an older image.
 */
final class SourceTag {
  private final Resolver resolver;
  private final Copy copy;
  private final DirectRepository source;
  private final ManifestReader reader;

  SourceTag(Resolver resolver, Copy copy, DirectRepository source) {
    this.resolver = resolver;
    this.copy = copy;
    this.source = source;
    this.reader = new ManifestReader(resolver.remote().manifests(), List.of(source));
  }

  /** The source's current digest. With a platform, the digest of that platform's manifest. */
  Digest latest() {
    Reference name = copy.source();
    return forPlatform(
        name.digest() != null ? name.digest() : source.digestOf(requireNonNull(name.tag())));
  }

  /**
   * Returns the digest to copy. That is the source's {@code digest}, unless the source tag is
   * flapping (alternating between digests).
   *
   * @param current the target's digest
   */
  TagTarget follow(Digest digest, DirectRepository target, @Nullable Digest current) {
    if (copy.source().digest() != null) {
      return new TagTarget(digest, null);
    }
    String tag = requireNonNull(copy.source().tag());
    TagAnswer answer =
        new TagAnswer(digest, false, true, () -> forPlatform(source.digestOnFreshConnection(tag)));
    Function<Digest, TagVersion> versions =
        each -> version(each, each.equals(current) ? reader.preferring(target) : reader);
    Digest deployed = current;
    if (current != null && !current.equals(digest)) {
      // A digest that someone else pushed to the target is not part of the source's history.
      boolean fromSource =
          new CopyHistory(resolver.state(), copy).lastCopied().equals(Optional.of(current))
              || (!versions.apply(current).createdBefore(versions.apply(digest))
                  && !answer.isUnanimous(current));
      deployed = fromSource ? current : null;
    }
    if (canReadState()) {
      return resolver
          .track(
              copy.target(), historyOwner(), answer, Stream.ofNullable(deployed).toList(), versions)
          .keeping(deployed);
    }
    return deployed == null || deployed.equals(digest)
        ? new TagTarget(digest, null)
        : new TagTarget(deployed, "the registry's answers differ; check its replicas");
  }

  /** Distinguishes this copy's stored tag history from other histories of the target tag. */
  private String historyOwner() {
    return copy.source() + " " + copy.platform();
  }

  private boolean canReadState() {
    AtomicBoolean read = new AtomicBoolean();
    resolver
        .state()
        .ifPossible(
            () -> {
              resolver.state().images().get(Resolver.keyOf(copy.target(), historyOwner()));
              read.set(true);
            });
    return read.get();
  }

  private Digest forPlatform(Digest top) {
    Platform platform = copy.platform();
    try {
      return platform == null ? top : reader.tree().select(top, platform).manifestDigest();
    } catch (AgentException failure) {
      throw failure.within("cannot select a platform of " + copy.source().familiar());
    }
  }

  /** Any artifact can be copied. If it cannot be read as an image, it has no creation time. */
  private static TagVersion version(Digest digest, ManifestReader reader) {
    try {
      return reader.tree().firstImage(digest).map(TagVersion::of).orElse(TagVersion.opaque(digest));
    } catch (AgentException failure) {
      LoggerFactory.getLogger(SourceTag.class)
          .debug("cannot read the creation time of {}: {}", digest, failure.getMessage());
      return TagVersion.opaque(digest);
    }
  }
}
