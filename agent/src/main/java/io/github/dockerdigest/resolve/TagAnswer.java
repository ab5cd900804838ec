package io.github.dockerdigest.resolve;

import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Digest;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The digest that a registry or a mirror returned for a tag. It may come from a stale mirror or
 * replica, so it can be confirmed by asking the registry repeatedly.
 *
 * @param suspect whether to confirm the digest even if it is not known to be older than the current
 *     one
 * @param origin asks the registry itself, on a new connection each time
 */
public record TagAnswer(
    Digest digest, boolean fromMirror, boolean suspect, Supplier<Digest> origin) {

  /**
   * If half of a registry's replicas are stale, the chance that all of these requests reach a stale
   * replica is 1 in 65,536.
   */
  private static final int CONFIRMATIONS = 16;

  private static final int CONCURRENT_CONFIRMATIONS = 5;

  /** Whether the registry returns this digest every time. */
  public boolean isUnanimous(Digest current) {
    return confirm(current).equals(Set.of(digest));
  }

  /** The distinct digests that the registry returns. Stops early if one is {@code current}. */
  Set<Digest> confirm(Digest current) {
    Set<Digest> digests = new LinkedHashSet<>();
    if (!fromMirror) {
      digests.add(digest);
    }
    digests.add(origin.get());
    if (!digests.contains(current)) {
      digests.addAll(
          Threads.map(
              Collections.nCopies(CONFIRMATIONS - 1, origin),
              CONCURRENT_CONFIRMATIONS,
              Supplier::get));
    }
    return digests;
  }
}
