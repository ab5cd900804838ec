package io.github.dockerdigest.state;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Converts the optional fields of stored records. */
final class Nullables {
  private Nullables() {}

  static <T, R> @Nullable R map(@Nullable T value, Function<T, R> convert) {
    return value == null ? null : convert.apply(value);
  }
}
