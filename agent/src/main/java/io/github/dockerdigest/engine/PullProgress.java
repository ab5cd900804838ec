package io.github.dockerdigest.engine;

import io.github.dockerdigest.image.Reference;

/** Receives the progress of a pull. */
public interface PullProgress {
  PullProgress SILENT = (image, done, total) -> {};

  /**
   * {@code done} and {@code total} are in bytes. The total grows as the engine starts more layers.
   */
  void downloaded(Reference image, long done, long total);

  default void ended() {}
}
