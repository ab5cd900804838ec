package io.github.dockerdigest.fleet;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Threads;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A cached result that many catalog compilations share. One thread fetches it in the background,
 * and the others wait for it with a common deadline.
 */
final class CachedLookup<T> {
  /** If a fetch fails and no value is cached, compilations fail, so the fetch is retried soon. */
  private static final Duration RETRY = Duration.ofSeconds(30);

  /** The last value that was fetched, and the error of the latest fetch if that failed. */
  record Answer<T>(@Nullable T value, @Nullable AgentException failure) {}

  private record Pending<T>(CompletableFuture<Answer<T>> result, Deadline deadline) {}

  private final String server;
  private Answer<T> last;
  private Deadline expiry = Deadline.after(Duration.ZERO);
  private @Nullable Pending<T> pending;
  private boolean expiredDuringFetch;

  CachedLookup(String server, @Nullable T known) {
    this.server = server;
    this.last = new Answer<>(known, null);
  }

  synchronized Optional<T> known() {
    return Optional.ofNullable(last.value());
  }

  /** Also expires the result of a running fetch, which may have started before the change. */
  synchronized void expire() {
    expiry = Deadline.after(Duration.ZERO);
    expiredDuringFetch = true;
  }

  /**
   * Returns true if the result expires within {@code margin} and no fetch is running. The caller
   * must then call {@link #fetch}. Other threads wait for that fetch until {@code deadline}.
   */
  synchronized boolean claim(Duration margin, Deadline deadline) {
    if (pending != null || expiry.remaining().compareTo(margin) > 0) {
      return false;
    }
    pending = new Pending<>(new CompletableFuture<>(), deadline);
    expiredDuringFetch = false;
    return true;
  }

  Answer<T> fetch(Duration ttl, Supplier<T> source) {
    Answer<T> answer =
        failed(new AgentException(ErrorCode.INTERNAL_ERROR, "the agent could not query " + server));
    try {
      answer = new Answer<>(source.get(), null);
    } catch (AgentException failure) {
      answer = failed(failure);
    } catch (RuntimeException bug) {
      answer = failed(AgentException.unexpected(bug));
    } finally {
      complete(answer, answer.value() == null && ttl.compareTo(RETRY) > 0 ? RETRY : ttl);
    }
    return answer;
  }

  Answer<T> await() {
    Pending<T> awaited;
    synchronized (this) {
      if (pending == null || !expiry.passed()) {
        return last;
      }
      awaited = pending;
    }
    String message = "%s gave no answer within %s".formatted(server, awaited.deadline());
    return Threads.join(
        awaited
            .result()
            .copy()
            .completeOnTimeout(
                failed(new AgentException(ErrorCode.TIMEOUT, message)),
                awaited.deadline().remaining().toNanos(),
                TimeUnit.NANOSECONDS));
  }

  private synchronized Answer<T> failed(AgentException failure) {
    return new Answer<>(last.value(), failure);
  }

  private synchronized void complete(Answer<T> answer, Duration ttl) {
    last = answer;
    expiry = Deadline.after(expiredDuringFetch ? Duration.ZERO : ttl);
    if (pending != null) {
      pending.result().complete(answer);
      pending = null;
    }
  }
}
