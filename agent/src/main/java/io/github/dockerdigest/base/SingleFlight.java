package io.github.dockerdigest.base;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value that many threads may need at the same moment, and that only one of them fetches. */
public final class SingleFlight<T> {
  private final String what;
  private final ReentrantLock fetching = new ReentrantLock();
  private final AtomicReference<@Nullable T> value = new AtomicReference<>();

  /** {@code what} names the value in the error of a thread that times out. */
  public SingleFlight(String what) {
    this.what = what;
  }

  public T get(Deadline deadline, Supplier<T> fetch) {
    return get(deadline, known -> true, fetch);
  }

  /** Fetches again if the value is no longer {@code usable}. An error is not cached. */
  public T get(Deadline deadline, Predicate<T> usable, Supplier<T> fetch) {
    deadline.acquire(what, fetching::tryLock);
    try {
      T known = value.get();
      if (known == null || !usable.test(known)) {
        known = fetch.get();
        value.set(known);
      }
      return known;
    } finally {
      fetching.unlock();
    }
  }

  public Optional<T> peek() {
    return Optional.ofNullable(value.get());
  }

  public void forget() {
    value.set(null);
  }
}
