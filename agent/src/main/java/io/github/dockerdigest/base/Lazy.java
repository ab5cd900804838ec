package io.github.dockerdigest.base;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value that is computed on first use. If that throws, the next use tries again. */
public final class Lazy<T> implements Supplier<T> {
  private final Supplier<T> factory;
  private @Nullable T value;

  private Lazy(Supplier<T> factory) {
    this.factory = factory;
  }

  public static <T> Supplier<T> of(Supplier<T> factory) {
    return new Lazy<>(factory);
  }

  @Override
  public synchronized T get() {
    if (value == null) {
      value = factory.get();
    }
    return value;
  }
}
