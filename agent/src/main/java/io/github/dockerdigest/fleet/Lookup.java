package io.github.dockerdigest.fleet;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Threads;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An answer that many compiles share. One thread fetches it, in the background; the others wait for
 * that, and give up together.
 */
final class Lookup<T> {
  /** A failure with no value to fall back on stops catalogs, so it is not kept for long. */
  private static final Duration RETRY = Duration.ofSeconds(30);

  /** The last value that could be had, and why there is no newer one. */
  record Answer<T>(@Nullable T value, @Nullable AgentException failure) {}

  private record Pending<T>(CompletableFuture<Answer<T>> result, Deadline patience) {}

  private final String server;
  private Answer<T> last;
  private Deadline expiry = Deadline.after(Duration.ZERO);
  private @Nullable Pending<T> pending;
  private boolean overtaken;

  Lookup(String server, @Nullable T known) {
    this.server = server;
    this.last = new Answer<>(known, null);
  }

  synchronized Optional<T> known() {
    return Optional.ofNullable(last.value());
  }

  /** Also a fetch under way may have missed the news. */
  synchronized void expire() {
    expiry = Deadline.after(Duration.ZERO);
    overtaken = true;
  }

  /** True where the answer expires within {@code lead}, and the caller must now {@link #fetch}. */
  synchronized boolean claim(Duration lead, Deadline patience) {
    if (pending != null || expiry.remaining().compareTo(lead) > 0) {
      return false;
    }
    pending = new Pending<>(new CompletableFuture<>(), patience);
    overtaken = false;
    return true;
  }

  Answer<T> fetch(Duration life, Supplier<T> source) {
    Answer<T> answer =
        failed(new AgentException(ErrorKind.CONFIG, "the agent could not ask " + server));
    try {
      answer = new Answer<>(source.get(), null);
    } catch (AgentException failure) {
      answer = failed(failure);
    } catch (RuntimeException bug) {
      answer = failed(AgentException.unexpected(bug));
    } finally {
      settle(answer, answer.value() == null && life.compareTo(RETRY) > 0 ? RETRY : life);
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
    String late = "%s gave no answer within %s".formatted(server, awaited.patience());
    return Threads.join(
        awaited
            .result()
            .copy()
            .completeOnTimeout(
                failed(new AgentException(ErrorKind.TIMEOUT, late)),
                awaited.patience().remaining().toNanos(),
                TimeUnit.NANOSECONDS));
  }

  private synchronized Answer<T> failed(AgentException failure) {
    return new Answer<>(last.value(), failure);
  }

  private synchronized void settle(Answer<T> answer, Duration life) {
    last = answer;
    expiry = Deadline.after(overtaken ? Duration.ZERO : life);
    if (pending != null) {
      pending.result().complete(answer);
      pending = null;
    }
  }
}
