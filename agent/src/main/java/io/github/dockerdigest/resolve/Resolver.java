package io.github.dockerdigest.resolve;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.TagVersion;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.verify.Verifier;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Resolves tags to digests for one request. Every command goes through this class, so all of them
 * treat stale replicas and incomplete pushes alike.
 */
public record Resolver(Remote remote, State state, Clock clock, Verifier verifier) {
  /** Starts the deadline for one image. {@code login} replaces Docker's own credentials. */
  public ImageResolver open(Reference image, Optional<Credentials> login) {
    return new ImageResolver(this, image, login);
  }

  /** Returns a resolver that uses the stored digests, and contacts no registry. */
  public Resolver offline() {
    return new Resolver(remote.fromCacheOnly(), state, clock, verifier);
  }

  /** Returns a resolver that stops waiting for registries at {@code end}. */
  public Resolver until(Deadline end) {
    return new Resolver(remote.until(end), state, clock, verifier);
  }

  public ImageResolver open(Reference image) {
    return open(image, Optional.empty());
  }

  /**
   * Checks a registry's answer against a separate history of {@code tag}; see {@link TagTracker}.
   * It is separate because digests that are pinned in a file, or are at the target of a copy, must
   * not influence what this host deploys.
   *
   * @param owner any text that identifies the caller's history
   * @param deployed the digests that the caller has now
   * @param reader called only for a digest that is not in the history
   */
  public TagTarget track(
      Reference tag,
      String owner,
      TagAnswer answer,
      List<Digest> deployed,
      Function<Digest, TagVersion> reader) {
    return new TagTracker(state, clock, keyOf(tag, owner), reader).follow(answer, deployed, false);
  }

  /**
   * The name of the record that holds {@code owner}'s own history of {@code tag}. Its digest is
   * only a hash of {@code owner}, which keeps the name apart from the tag's own record.
   */
  public static Reference keyOf(Reference tag, String owner) {
    return new Reference(tag.repository(), tag.tag(), Digest.of(owner));
  }
}
