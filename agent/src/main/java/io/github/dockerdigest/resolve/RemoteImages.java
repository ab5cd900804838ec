package io.github.dockerdigest.resolve;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Descriptor;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageTree;
import io.github.dockerdigest.image.ImageTree.Leaf;
import io.github.dockerdigest.image.Manifest;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.PlatformImage;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.image.VersionTag;
import io.github.dockerdigest.plan.TagVersion;
import io.github.dockerdigest.registry.Head;
import io.github.dockerdigest.registry.RemoteRepository;
import io.github.dockerdigest.state.State;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the manifests and configs of one repository through the cache, within one deadline. {@code
 * top} is always a top-level digest: the one that a tag points to.
 */
public final class RemoteImages {
  private static final Logger LOG = LoggerFactory.getLogger(RemoteImages.class);
  private static final int CONCURRENT_CHECKS = 8;

  private final Remote remote;
  private final Repository repository;
  private final Optional<Credentials> login;
  private final Deadline deadline;
  private final ImageTree tree = new ImageTree(this::manifest, this::config);

  /** What the registry returned in this run, which therefore needs no further check. */
  private final Set<Digest> served = ConcurrentHashMap.newKeySet();

  /**
   * A copy in memory, as the cache on disk keeps nothing if the state directory is not writable.
   */
  private final Map<Digest, byte[]> documents = new ConcurrentHashMap<>();

  private final AtomicInteger fetched = new AtomicInteger();

  private final Supplier<RemoteRepository> connection;

  RemoteImages(Remote remote, Repository repository, Optional<Credentials> login) {
    this.remote = remote;
    this.repository = repository;
    this.login = login;
    this.deadline = remote.deadline();
    this.connection =
        Lazy.of(
            () ->
                remote.registries().get().open(repository, remote.credentials(repository, login)));
  }

  Head head(String tag) {
    Reference name = new Reference(repository, tag, null);
    // A failure that is due to being offline must not be cached, as online callers share the cache.
    Head head =
        remote.offline() && !remote.digests().has(name, login)
            ? requestHead(tag)
            : remote.digests().head(name, login, () -> requestHead(tag));
    head.body().ifPresent(body -> store(head.digest(), body));
    return head;
  }

  /**
   * Asks the registry itself. If there is a mirror, this host may be unable to reach the registry,
   * so the request gets only half of the remaining time.
   */
  Digest headAtOrigin(String tag, boolean hasMirror) {
    Deadline limit = hasMirror ? Deadline.after(deadline.remaining().dividedBy(2)) : deadline;
    return connection().headAtOrigin(tag, limit).digest();
  }

  public PlatformImage select(Digest top, Platform host) {
    return withImageName(top, () -> tree.select(top, host));
  }

  /** Fails if the digest has no image for any of the platforms. */
  public List<PlatformImage> select(Digest top, Platforms wanted) {
    if (wanted instanceof Platforms.All) {
      return platforms(top).stream().flatMap(leaf -> image(leaf).stream()).toList();
    }
    List<PlatformImage> selected = new ArrayList<>();
    AgentException noPlatform = null;
    for (Platform platform : wanted.platforms()) {
      try {
        selected.add(select(top, platform));
        if (wanted instanceof Platforms.FirstOf) {
          break;
        }
      } catch (AgentException failure) {
        if (failure.kind() != ErrorKind.NO_PLATFORM) {
          throw failure;
        }
        noPlatform = failure;
      }
    }
    if (selected.isEmpty()) {
      throw noPlatform != null
          ? noPlatform
          : new AgentException(
              ErrorCode.ENGINE,
              "no node of the swarm reports its platform; check `docker node ls`");
    }
    return selected;
  }

  /** The platforms' manifests, without attestations. Only indexes are fetched. */
  public List<Leaf> platforms(Digest top) {
    return withImageName(top, () -> tree.leaves(top)).stream()
        .filter(leaf -> !leaf.attestation())
        .toList();
  }

  /** Empty for an artifact that is not a container image. */
  public Optional<PlatformImage> image(Leaf leaf) {
    return withImageName(leaf.path().get(0), () -> tree.image(leaf));
  }

  /**
   * A digest's entry for the tag's history, with the content and build time of its first platform.
   */
  public TagVersion version(Digest top) {
    return first(top).map(TagVersion::of).orElse(TagVersion.opaque(top));
  }

  /** Empty for an artifact that is not a container image. */
  Optional<PlatformImage> first(Digest top) {
    return withImageName(top, () -> tree.firstImage(top));
  }

  /** The tags that name a version. Offline, this returns the stored list. */
  List<String> versionTags(State state) {
    if (remote.offline()) {
      Optional<List<String>> last = state.tagLists().find(repository);
      if (last.isPresent()) {
        return last.get();
      }
    }
    return remote.digests().tags(repository, login, listing(connection(), state));
  }

  private Supplier<List<String>> listing(RemoteRepository registry, State state) {
    Supplier<List<String>> request =
        () -> {
          List<String> tags = registry.tags(tag -> VersionTag.parse(tag).isPresent(), deadline);
          state.tagLists().put(repository, tags);
          return tags;
        };
    return () -> remote.recentTags().get(repository, login, request);
  }

  /** The images of an earlier digest that can still be read. */
  public List<PlatformImage> findPrevious(Digest top, Platforms wanted) {
    return wanted.platforms().stream().flatMap(each -> findPrevious(top, each).stream()).toList();
  }

  /**
   * An earlier image of a tag. Registries delete such images; a 404 is stored, so that it is not
   * requested again.
   */
  public Optional<PlatformImage> findPrevious(Digest top, Platform host) {
    Reference image = repository.at(top);
    if (remote.manifests().isGone(image) && cached(top).isEmpty()) {
      return Optional.empty();
    }
    try {
      return Optional.of(tree.select(top, host));
    } catch (AgentException failure) {
      LOG.debug("continuing without {}: {}", image, failure.getMessage());
      if (failure.kind() == ErrorKind.NOT_PULLABLE && cached(top).isEmpty()) {
        remote.manifests().markGone(image);
      }
      return Optional.empty();
    }
  }

  /**
   * Whether the repository still has an earlier digest. A 404 is stored. False if the request
   * fails.
   */
  public boolean stillHas(Digest top) {
    Reference image = repository.at(top);
    try {
      if (remote.manifests().isGone(image)) {
        return false;
      }
      boolean present = has(top);
      if (!present) {
        remote.manifests().markGone(image);
      }
      return present;
    } catch (AgentException failure) {
      LOG.debug("continuing without {}: {}", image, failure.getMessage());
      return false;
    }
  }

  /** Fails unless the registry has, in this run, all that a pull of {@code image} needs. */
  void verify(PlatformImage image) {
    Digest top = image.version().digest();
    remote
        .digests()
        .verifyOnce(
            repository.at(top),
            image.platform(),
            () -> requireAll(top, image.path(), image.manifest().blobs()));
  }

  /** Checks every platform and attestation; see {@link Platforms.All} for the budget. */
  void verifyAll(Digest top, int budget) {
    List<Leaf> leaves = new ArrayList<>(withImageName(top, () -> tree.leaves(top)));
    if (leaves.isEmpty()) {
      throw new AgentException(
          ErrorCode.IMAGE_INCOMPLETE,
          "cannot use %s: its index lists no image; push the image again"
              .formatted(repository.at(top).familiar()));
    }
    leaves.sort(Comparator.comparing(Leaf::attestation));
    List<Digest> manifests = new ArrayList<>();
    List<Descriptor> blobs = new ArrayList<>();
    for (Leaf leaf : leaves) {
      manifests.addAll(leaf.path());
      if (fetched.get() < budget || cached(leaf.digest()).isPresent()) {
        for (Manifest manifest : withImageName(top, () -> tree.all(leaf.digest())).values()) {
          blobs.addAll(manifest instanceof Manifest.Image image ? image.blobs() : List.of());
        }
      }
    }
    requireAll(top, manifests, blobs);
  }

  /** Checks with the registry, as a cached manifest may have come from another repository. */
  public boolean has(Digest manifest) {
    return served.contains(manifest) || connection().hasManifest(manifest, deadline);
  }

  private Head requestHead(String tag) {
    Head head = connection().head(tag, deadline);
    LOG.debug("{}:{} is {} at {}", repository, tag, head.digest(), head.endpoint());
    return head;
  }

  private void requireAll(Digest top, Collection<Digest> manifests, List<Descriptor> blobs) {
    Map<Digest, BooleanSupplier> checks = new LinkedHashMap<>();
    manifests.forEach(digest -> checks.put(digest, () -> require(has(digest), "manifest", digest)));
    blobs.forEach(
        blob ->
            checks.putIfAbsent(
                blob.digest(),
                () -> require(connection().hasBlob(blob, deadline), "blob", blob.digest())));
    checks.keySet().removeAll(served);
    withImageName(
        top, () -> Threads.map(checks.values(), CONCURRENT_CHECKS, BooleanSupplier::getAsBoolean));
  }

  byte[] manifest(Digest digest) {
    return document(
        "manifest",
        digest,
        () -> {
          fetched.incrementAndGet();
          return connection().manifest(digest, deadline);
        });
  }

  private byte[] config(Descriptor blob) {
    return document("blob", blob.digest(), () -> connection().config(blob, deadline));
  }

  private byte[] document(String kind, Digest digest, Supplier<byte[]> fetch) {
    try {
      return cached(digest).orElseGet(() -> store(digest, fetch.get()));
    } catch (AgentException failure) {
      throw failure.kind() == ErrorKind.NOT_FOUND ? missing(kind, digest) : failure;
    }
  }

  private Optional<byte[]> cached(Digest digest) {
    return Optional.ofNullable(documents.get(digest)).or(() -> remote.manifests().get(digest));
  }

  private byte[] store(Digest digest, byte[] document) {
    documents.put(digest, document);
    served.add(digest);
    if (remote.manifests().get(digest).isEmpty()) {
      remote.manifests().put(digest, document);
    }
    return document;
  }

  Deadline deadline() {
    return deadline;
  }

  RemoteRepository connection() {
    if (remote.offline()) {
      throw new AgentException(
          ErrorCode.NOT_CACHED,
          "nothing from %s is cached for this image; run once without --offline"
              .formatted(repository.host()));
    }
    return connection.get();
  }

  /** Adds the image's name to an error that does not mention it yet. */
  private <T> T withImageName(Digest top, Supplier<T> work) {
    try {
      return work.get();
    } catch (AgentException failure) {
      throw failure.getMessage().contains(repository.familiar())
          ? failure
          : failure.within("cannot use " + repository.at(top).familiar());
    }
  }

  private static boolean require(boolean present, String kind, Digest digest) {
    if (!present) {
      throw missing(kind, digest);
    }
    return true;
  }

  private static AgentException missing(String kind, Digest digest) {
    return new AgentException(
        ErrorCode.IMAGE_INCOMPLETE,
        "the registry does not have the %s %s; push the image again".formatted(kind, digest));
  }
}
