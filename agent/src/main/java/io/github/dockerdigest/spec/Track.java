package io.github.dockerdigest.spec;

import java.util.Locale;

/**
 * The setting {@code track}: which higher versions an image's tag may be replaced with. For
 * example, {@code PATCH} allows 1.2.3 to become 1.2.4, but not 1.3.0.
 */
public enum Track {
  NONE,
  PATCH,
  MINOR,
  MAJOR;

  /** How many of a version's leading numbers must stay the same. */
  int fixedNumbers() {
    return switch (this) {
      case NONE -> Integer.MAX_VALUE;
      case PATCH -> 2;
      case MINOR -> 1;
      case MAJOR -> 0;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
