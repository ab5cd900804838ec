package io.github.dockerdigest.engine;

import io.github.dockerdigest.image.Reference;

/** Hears how a pull is going. */
public interface PullProgress {
  PullProgress SILENT = (image, done, total) -> {};

  /** The total, in bytes, grows as the engine learns of more layers. */
  void downloaded(Reference image, long done, long total);

  default void ended() {}
}
