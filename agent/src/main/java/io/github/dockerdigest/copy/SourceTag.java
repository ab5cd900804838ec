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
import io.github.dockerdigest.resolve.TagTracker;
import io.github.dockerdigest.resolve.TagTracker.Answer;
import io.github.dockerdigest.resolve.TagTracker.Target;
import io.github.dockerdigest.sync.Host;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Decides which digest the target should have. A stale replica must not move it backwards. */
final class SourceTag {
  private final Host host;
  private final Copy copy;
  private final DirectRepository source;
  private final DocumentReader reader;

  SourceTag(Host host, Copy copy, DirectRepository source) {
    this.host = host;
    this.copy = copy;
    this.source = source;
    this.reader = new DocumentReader(host.remote().documents(), List.of(source));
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
  Target follow(Digest digest, DirectRepository target, @Nullable Digest current) {
    if (copy.source().digest() != null) {
      return new Target(digest, null);
    }
    String tag = requireNonNull(copy.source().tag());
    Answer answer =
        new Answer(digest, false, true, () -> narrowed(source.digestOnFreshConnection(tag)));
    Function<Digest, TagVersion> versions =
        each -> version(each, each.equals(current) ? reader.preferring(target) : reader);
    Digest deployed = current;
    if (current != null && !current.equals(digest)) {
      // What someone else pushed to the target is no earlier answer of the source.
      boolean fromSource =
          new CopyHistory(host, copy).lastCopied().equals(Optional.of(current))
              || (!versions.apply(current).createdBefore(versions.apply(digest))
                  && !answer.isUnanimous(current));
      deployed = fromSource ? current : null;
    }
    if (canReadState()) {
      return new TagTracker(host.state(), host.clock(), key(), versions)
          .follow(answer, Stream.ofNullable(deployed).toList())
          .keeping(deployed);
    }
    return deployed == null || deployed.equals(digest)
        ? new Target(digest, null)
        : new Target(deployed, "the registry's answers differ; check its replicas");
  }

  /** The answers are kept apart from those of hosts and pins that follow the source or target. */
  private Reference key() {
    return TagTracker.keyOf(copy.target(), copy.source() + " " + copy.platform());
  }

  private boolean canReadState() {
    AtomicBoolean read = new AtomicBoolean();
    host.state()
        .ifPossible(
            () -> {
              host.state().images().get(key());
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
