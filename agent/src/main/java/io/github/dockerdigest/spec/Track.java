package io.github.dockerdigest.spec;

import java.util.Locale;

/** How far an image may move from the version in its tag. */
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
