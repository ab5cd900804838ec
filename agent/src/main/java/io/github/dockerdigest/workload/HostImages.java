package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageTree;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.PlatformImage;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.state.ImageOrigins;
import io.github.dockerdigest.state.State;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The engine's images. Docker's containerd image store omits details that are needed to compare
 * their {@link Content}, so those are filled in from cached manifests. Digests that a prune has
 * removed are filled in from the {@link ImageOrigins}.
 */
public final class HostImages {
  private final Engine engine;
  private final ImageOrigins origins;
  private final ImageTree cached;
  private final Map<List<Object>, PlatformImage> parsed = new ConcurrentHashMap<>();
  private final Map<Digest, LocalImage> seen = new ConcurrentHashMap<>();

  public HostImages(Engine engine, State state) {
    Function<Digest, byte[]> document =
        digest ->
            state
                .documents()
                .get(digest)
                .orElseThrow(
                    () -> new AgentException(ErrorCode.NOT_FOUND, digest + " is not cached"));
    this.engine = engine;
    this.origins = state.origins();
    this.cached = new ImageTree(document, blob -> document.apply(blob.digest()));
  }

  /** Finds an image by name or id. */
  public Optional<LocalImage> find(Object name, @Nullable Platform wanted) {
    return engine
        .images()
        .find(name, wanted)
        .map(image -> noteSeen(withManifestDetails(withOrigin(image), wanted), wanted));
  }

  /**
   * The content and the default run settings of an image, which never change. If this run has seen
   * the image, the engine is not asked, so the image may be gone by now, or have other names.
   */
  public Optional<LocalImage> describe(Digest id, @Nullable Platform wanted) {
    return Optional.ofNullable(wanted == null ? seen.get(id) : null)
        .map(image -> withManifestDetails(image, null))
        .or(() -> find(id, wanted));
  }

  /** Like {@link #describe}, but an image that a prune has removed has its stored details. */
  public Optional<LocalImage> describeOrRecall(Digest id) {
    return describe(id, null).or(() -> origins.find(id));
  }

  /** Finds an image by a digest from the history, which is its id if it came from no registry. */
  public Optional<LocalImage> findByDigest(
      Repository repository, Digest digest, Stream<Digest> candidateIds) {
    return find(repository.at(digest), null)
        .or(() -> find(digest, null))
        // The engine does not know a digest that a prune has removed.
        .or(
            () ->
                candidateIds
                    .flatMap(id -> find(id, null).stream())
                    .filter(image -> image.digestsIn(repository).contains(digest))
                    .findFirst());
  }

  /** Stores where the image can be pulled from, for {@link #describeOrRecall}. */
  public void remember(Digest id, Content content, List<Reference> digests) {
    origins.put(id, content, digests);
  }

  /** Faster if {@code containers}, from a recent list, were created from that name. */
  public Optional<LocalImage> find(
      Reference name, @Nullable Platform wanted, List<Container> containers) {
    return engine
        .images()
        .find(name, wanted, containers)
        .map(image -> noteSeen(withManifestDetails(withOrigin(image), wanted), wanted));
  }

  /** The run settings of a version whose manifests are cached; a missing node if they are not. */
  public JsonNode defaultsOf(ImageVersion version) {
    try {
      return select(version.digest(), version.content().platform()).defaults();
    } catch (AgentException notCached) {
      return MissingNode.getInstance();
    }
  }

  /** Whether the container has this label from its image, and not from the user. */
  boolean inheritsLabel(String label, Container container) {
    return describe(container.imageId(), null)
        .map(image -> Json.text(image.defaults().path("Labels").path(label)))
        .filter(container.label(label)::equals)
        .isPresent();
  }

  /**
   * Compares two images, each given by name or id. False if their ids differ and either is not on
   * the host.
   */
  public boolean haveSameContent(Object one, Object other) {
    if (one instanceof Digest && one.equals(other)) {
      return true;
    }
    Optional<LocalImage> first = describe(one);
    return first.isPresent()
        && describe(other)
            .filter(second -> second.content().sameAs(first.get().content()))
            .isPresent();
  }

  /**
   * Runs {@code create} while the tag points at {@code image}, and then moves the tag back. The
   * container must be created from the tag, as one that is created from an id gets no further
   * updates.
   */
  void withTagOn(Digest image, Reference tag, Runnable create) {
    tagIfMissing(image, tag);
    Optional<Digest> tagged = find(tag.localName(), null).map(LocalImage::id);
    if (tag.digest() != null || tagged.isEmpty() || haveSameContent(tagged.get(), image)) {
      create.run();
      return;
    }
    engine.images().tag(image, tag);
    try {
      create.run();
    } finally {
      engine.images().tag(tagged.get(), tag);
    }
  }

  /** A prune may have removed the tag, and left the image under another name. */
  public void tagIfMissing(Digest image, Reference tag) {
    if (tag.digest() == null && find(tag, null).isEmpty() && find(image, null).isPresent()) {
      engine.images().tag(image, tag);
    }
  }

  /**
   * Fills in the details that the containerd store omits. There, an image's id is the digest of its
   * index or manifest, from which cached manifests lead to its config.
   */
  public LocalImage withManifestDetails(LocalImage image, @Nullable Platform wanted) {
    if (image.content().config() != null) {
      return image;
    }
    try {
      PlatformImage known = select(image.id(), image.platformOr(wanted));
      return image.lacksDetails() || known.content().sameAs(image.content())
          ? image.with(known.content(), known.defaults())
          : image;
    } catch (AgentException notCached) {
      return image;
    }
  }

  private LocalImage withOrigin(LocalImage image) {
    return origins.find(image.id()).map(known -> image.withDigests(known.names())).orElse(image);
  }

  private Optional<LocalImage> describe(Object nameOrId) {
    return nameOrId instanceof Digest id ? describe(id, null) : find(nameOrId, null);
  }

  /**
   * Caches the image, as an inspect takes ten times as long on the containerd store as on Docker's
   * classic store.
   */
  private LocalImage noteSeen(LocalImage image, @Nullable Platform wanted) {
    // The engine answers an inspect without a platform with its own platform, if the image has it.
    Platform own = engine.info().platform();
    if (wanted == null || (wanted.equals(own) && image.content().platform().equals(own))) {
      seen.put(image.id(), image);
    }
    return image;
  }

  private PlatformImage select(Digest top, Platform platform) {
    return parsed.computeIfAbsent(List.of(top, platform), key -> cached.select(top, platform));
  }
}
