package io.github.dockerdigest.copy;

import static java.util.Objects.requireNonNull;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.image.Copy;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageTree;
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

/** Decides which digest the target should have. A stale replica must not move it backwards. */
final class SourceTag {
  private final Resolver resolver;
  private final Copy copy;
  private final DirectRepository source;
  private final DocumentReader reader;

  SourceTag(Resolver resolver, Copy copy, DirectRepository source) {
    this.resolver = resolver;
    this.copy = copy;
    this.source = source;
    this.reader = new DocumentReader(resolver.remote().manifests(), List.of(source));
  }

  /** What the source says now. With a platform, that platform's manifest. */
  Digest answer() {
    Reference name = copy.source();
    return narrowed(
        name.digest() != null ? name.digest() : source.digestOf(requireNonNull(name.tag())));
  }

  /**
   * Checks an answer against the earlier ones and against the target.
   *
   * @param current what the target has
   */
  TagTarget follow(Digest digest, DirectRepository target, @Nullable Digest current) {
    if (copy.source().digest() != null) {
      return new TagTarget(digest, null);
    }
    String tag = requireNonNull(copy.source().tag());
    TagAnswer answer =
        new TagAnswer(digest, false, true, () -> narrowed(source.digestOnFreshConnection(tag)));
    Function<Digest, TagVersion> versions =
        each -> version(each, each.equals(current) ? reader.preferring(target) : reader);
    Digest deployed = current;
    if (current != null && !current.equals(digest)) {
      // What someone else pushed to the target is no earlier answer of the source.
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

  private Digest narrowed(Digest top) {
    Platform platform = copy.platform();
    try {
      return platform == null ? top : reader.tree().select(top, platform).manifestDigest();
    } catch (AgentException failure) {
      throw failure.within("cannot narrow " + copy.source().familiar());
    }
  }

  /** Anything can be copied, so what cannot be read as an image only has no creation time. */
  private static TagVersion version(Digest digest, DocumentReader reader) {
    try {
      ImageTree tree = reader.tree();
      return tree.leaves(digest).stream()
          .filter(leaf -> !leaf.attestation())
          .findFirst()
          .flatMap(tree::image)
          .map(TagVersion::of)
          .orElse(TagVersion.opaque(digest));
    } catch (AgentException failure) {
      LoggerFactory.getLogger(SourceTag.class)
          .debug("cannot tell the age of {}: {}", digest, failure.getMessage());
      return TagVersion.opaque(digest);
    }
  }
}
