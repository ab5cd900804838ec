package io.github.dockerdigest.sync;

/** Something to report on: an image to assess, or a name that already has its result. */
sealed interface Subject {
  record Open(Goal goal) implements Subject {}

  record Settled(ImageReport report) implements Subject {}
}
