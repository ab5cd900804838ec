package io.github.dockerdigest.resolve;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.registry.Head;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Caches HEAD responses, tag lists and the checks that an image can be pulled, so that each is
 * requested only once in a run.
 */
public final class DigestCache {
  private record Key(Reference tag, Optional<Credentials> login) {}

  private final Map<Key, CompletableFuture<Head>> heads = new ConcurrentHashMap<>();
  private final Map<Key, CompletableFuture<List<String>>> lists = new ConcurrentHashMap<>();
  private final Map<String, String> imageByFollower = new ConcurrentHashMap<>();
  private final Set<String> verified = ConcurrentHashMap.newKeySet();

  /**
   * Records the image that a {@link Follower} has now. True if it had another image earlier in the
   * run.
   */
  boolean imageChanged(String follower, String imageId) {
    return !requireNonNullElse(imageByFollower.put(follower, imageId), imageId).equals(imageId);
  }

  boolean has(Reference tag, Optional<Credentials> login) {
    return heads.containsKey(new Key(tag, login));
  }

  void forget(Reference tag) {
    heads.keySet().removeIf(key -> key.tag().equals(tag));
  }

  /**
   * Lets failed requests be repeated, as a login may have happened since. Timeouts stay cached,
   * because waiting again for each image would stall the run.
   */
  public void forgetFailures() {
    forgetFailures(heads);
    forgetFailures(lists);
  }

  private static <T> void forgetFailures(Map<Key, CompletableFuture<T>> results) {
    results
        .values()
        .removeIf(
            result ->
                result
                    .handle(
                        (value, thrown) ->
                            thrown != null
                                && !(thrown instanceof AgentException failure
                                    && failure.kind() == ErrorKind.TIMEOUT))
                    .getNow(false));
  }

  /** Runs {@code verification} unless it has already passed in this run. */
  void verifyOnce(Reference image, Platform platform, Runnable verification) {
    String key = image + " " + platform;
    if (!verified.contains(key)) {
      verification.run();
      verified.add(key);
    }
  }

  Head head(Reference tag, Optional<Credentials> login, Supplier<Head> request) {
    return once(heads, new Key(tag, login), request);
  }

  List<String> tags(
      Repository repository, Optional<Credentials> login, Supplier<List<String>> request) {
    return once(lists, new Key(new Reference(repository, null, null), login), request);
  }

  private static <T> T once(Map<Key, CompletableFuture<T>> results, Key key, Supplier<T> request) {
    CompletableFuture<T> created = new CompletableFuture<>();
    CompletableFuture<T> existing = results.putIfAbsent(key, created);
    if (existing != null) {
      return Threads.join(existing);
    }
    try {
      created.complete(request.get());
    } catch (RuntimeException | Error e) {
      created.completeExceptionally(e);
    }
    return Threads.join(created);
  }
}
