package io.github.dockerdigest.resolve;

import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Something on this host that is kept up to date with a registry's tag: the local tag, or a swarm
 * service.
 *
 * @param name its key in the stored record of the image
 * @param imageId identifies the image that it has now
 * @param digest that image's digest in the registry, if it has one
 * @param present the registry digests that it already has, and so would not need to pull
 * @param local its image, if that is in the engine and has the right platform
 */
public record Follower(
    String name,
    String imageId,
    @Nullable Digest digest,
    Set<Digest> present,
    @Nullable Local local) {

  /** What the engine reports about an image, which saves reading it from the registry. */
  public record Local(Content content, Instant created) {}

  /** A follower, such as a swarm service, that refers to its image by name and digest. */
  public static Follower byDigest(String name, String image, @Nullable Digest digest) {
    return new Follower(name, image, digest, digest == null ? Set.of() : Set.of(digest), null);
  }

  boolean has(Digest candidate) {
    return present.contains(candidate);
  }
}
