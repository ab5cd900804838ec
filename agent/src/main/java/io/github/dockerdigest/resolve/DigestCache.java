package io.github.dockerdigest.resolve;

import static java.util.Objects.requireNonNullElse;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Threads;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.registry.Head;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** What registries have said in one run, so that each distinct tag is asked about once. */
public final class DigestCache {
  private record Question(Reference tag, Optional<Credentials> login) {}

  private final Map<Question, CompletableFuture<Head>> answers = new ConcurrentHashMap<>();
  private final Map<String, String> running = new ConcurrentHashMap<>();
  private final Set<String> proven = ConcurrentHashMap.newKeySet();

  /**
   * Notes what a follower of a tag has now. True where it had something else earlier in the run.
   */
  boolean hasMoved(String follower, String now) {
    return !requireNonNullElse(running.put(follower, now), now).equals(now);
  }

  /** Has every tag asked about again. What is proven of a digest stands. */
  public DigestCache withoutTags() {
    DigestCache fresh = new DigestCache();
    fresh.proven.addAll(proven);
    return fresh;
  }

  void forget(Reference tag) {
    answers.keySet().removeIf(question -> question.tag().equals(tag));
  }

  /**
   * Lets questions that failed be asked again, as a login may have been made since. A time-out
   * stands: waiting once more for each image in turn would stall the run.
   */
  public void forgetFailures() {
    answers
        .values()
        .removeIf(
            answer ->
                answer
                    .handle(
                        (head, thrown) ->
                            thrown != null
                                && !(thrown instanceof AgentException failure
                                    && failure.kind() == ErrorKind.TIMEOUT))
                    .getNow(false));
  }

  /** Runs the proof that an image can be pulled, unless that has passed in this run. */
  void verifyOnce(Reference image, Platform platform, Runnable proof) {
    String key = image + " " + platform;
    if (!proven.contains(key)) {
      proof.run();
      proven.add(key);
    }
  }

  Head head(Reference tag, Optional<Credentials> login, Supplier<Head> ask) {
    CompletableFuture<Head> mine = new CompletableFuture<>();
    CompletableFuture<Head> theirs = answers.putIfAbsent(new Question(tag, login), mine);
    if (theirs != null) {
      return Threads.join(theirs);
    }
    try {
      mine.complete(ask.get());
    } catch (RuntimeException | Error e) {
      mine.completeExceptionally(e);
    }
    return Threads.join(mine);
  }
}
