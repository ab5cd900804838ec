package io.github.dockerdigest.image;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows a top-level digest (the one that a tag points to) through its indexes to the image of
 * each platform.
 */
public final class ImageTree {
  private static final int MAX_DEPTH = 4;
  private static final int MAX_MANIFESTS = 256;

  private final Function<Digest, byte[]> manifests;
  private final Function<Descriptor, byte[]> configs;

  /** Both functions return verified bytes, or throw an {@link AgentException}. */
  public ImageTree(Function<Digest, byte[]> manifests, Function<Descriptor, byte[]> configs) {
    this.manifests = manifests;
    this.configs = configs;
  }

  /** The best image for {@code host}. */
  public PlatformImage select(Digest top, Platform host) {
    Walk walk = new Walk();
    Manifest manifest = walk.read(top, 1);
    return walk.select(manifest, List.of(top), manifest, null, host)
        .orElseThrow(
            () ->
                new AgentException(
                    ErrorCode.NO_PLATFORM,
                    "%s has no image for %s%s; build one, or choose another with --platform"
                        .formatted(top.abbreviated(), host, walk.availablePlatforms())));
  }

  /**
   * A manifest that is not an index.
   *
   * @param path the digests from the top-level manifest down to this one
   * @param platform null unless an index specifies it
   */
  public record Leaf(List<Digest> path, @Nullable Platform platform, boolean attestation) {
    public Digest digest() {
      return path.get(path.size() - 1);
    }
  }

  /** Every image and attestation under {@code top}. It reads only {@code top} and indexes. */
  public List<Leaf> leaves(Digest top) {
    Map<Digest, Leaf> leaves = new LinkedHashMap<>();
    new Walk().collect(new Leaf(List.of(top), null, false), leaves);
    return List.copyOf(leaves.values());
  }

  /** Empty for an artifact that is not a container image. */
  public Optional<PlatformImage> image(Leaf leaf) {
    Walk walk = new Walk();
    return walk.read(leaf.digest(), 1) instanceof Manifest.Image manifest
            && manifest.config().isImageConfig()
        ? Optional.of(
            walk.image(walk.read(leaf.path().get(0), 1), leaf.path(), manifest, leaf.platform()))
        : Optional.empty();
  }

  /** The image of the first platform. Empty for an artifact that is not a container image. */
  public Optional<PlatformImage> firstImage(Digest top) {
    return leaves(top).stream()
        .filter(leaf -> !leaf.attestation())
        .findFirst()
        .flatMap(this::image);
  }

  /** Every manifest under {@code top}, itself first. */
  public Map<Digest, Manifest> all(Digest top) {
    Walk walk = new Walk();
    walk.descend(top, 1);
    return walk.seen;
  }

  /** One traversal. Its depth and size are limited, in case an index is malicious. */
  private final class Walk {
    private final Map<Digest, Manifest> seen = new LinkedHashMap<>();
    private final Set<Platform> available = new LinkedHashSet<>();

    Optional<PlatformImage> select(
        Manifest top,
        List<Digest> path,
        Manifest current,
        @Nullable Platform declared,
        Platform host) {
      if (current instanceof Manifest.Index index) {
        available.addAll(index.images().keySet());
        for (Descriptor entry : index.candidatesFor(host)) {
          if (!seen.containsKey(entry.digest())) {
            List<Digest> deeper = Stream.concat(path.stream(), Stream.of(entry.digest())).toList();
            Manifest child = read(entry.digest(), deeper.size());
            Optional<PlatformImage> found = select(top, deeper, child, entry.platform(), host);
            if (found.isPresent()) {
              return found;
            }
          }
        }
        return Optional.empty();
      }
      PlatformImage image = image(top, path, (Manifest.Image) current, declared);
      Platform platform = image.platform();
      available.add(platform);
      boolean sameFamily =
          platform.architecture().equals(host.architecture()) && platform.os().equals(host.os());
      return sameFamily || host.runnable().contains(platform)
          ? Optional.of(image)
          : Optional.empty();
    }

    void collect(Leaf current, Map<Digest, Leaf> leaves) {
      if (!(read(current.digest(), current.path().size()) instanceof Manifest.Index index)) {
        leaves.putIfAbsent(current.digest(), current);
        return;
      }
      for (Descriptor entry : index.entries()) {
        if (entry.isManifest() && !seen.containsKey(entry.digest())) {
          List<Digest> path =
              Stream.concat(current.path().stream(), Stream.of(entry.digest())).toList();
          Leaf child = new Leaf(path, entry.platform(), entry.isAttestation());
          if (entry.isIndex()) {
            collect(child, leaves);
          } else {
            checkLimits(path.size(), leaves.size());
            leaves.putIfAbsent(child.digest(), child);
          }
        }
      }
    }

    PlatformImage image(
        Manifest top, List<Digest> path, Manifest.Image manifest, @Nullable Platform declared) {
      JsonNode config = config(manifest.config());
      Content content = Content.ofConfig(manifest.config().digest(), config);
      Platform platform = requireNonNullElse(declared, content.platform());
      Instant created = Content.creationTime(Json.text(config.path("created")));
      return new PlatformImage(
          path, top, manifest, platform, content, created, config.path("config"));
    }

    void descend(Digest digest, int depth) {
      if (!seen.containsKey(digest) && read(digest, depth) instanceof Manifest.Index index) {
        index.entries().stream()
            .filter(Descriptor::isManifest)
            .forEach(entry -> descend(entry.digest(), depth + 1));
      }
    }

    Manifest read(Digest digest, int depth) {
      checkLimits(depth, seen.size());
      Manifest manifest = Manifest.parse(manifests.apply(digest));
      seen.put(digest, manifest);
      return manifest;
    }

    String availablePlatforms() {
      return available.isEmpty()
          ? ""
          : ", only for "
              + Text.printable(
                  available.stream().map(Platform::toString).collect(Collectors.joining(", ")));
    }
  }

  private static void checkLimits(int depth, int manifestsSoFar) {
    if (depth > MAX_DEPTH || manifestsSoFar >= MAX_MANIFESTS) {
      throw new AgentException(
          ErrorCode.LIMIT_EXCEEDED,
          "the index is nested deeper than %d levels or has over %d manifests; push a smaller index"
              .formatted(MAX_DEPTH, MAX_MANIFESTS));
    }
  }

  private JsonNode config(Descriptor blob) {
    try {
      JsonNode config = Json.parse(configs.apply(blob));
      if (config.has("rootfs")) {
        return config;
      }
    } catch (IOException e) {
      // An artifact's config need not be JSON.
    }
    throw new AgentException(
        ErrorCode.NOT_PULLABLE,
        "it is an artifact of type %s, not a container image; check the name"
            .formatted(Text.quoted(blob.mediaType())));
  }
}
