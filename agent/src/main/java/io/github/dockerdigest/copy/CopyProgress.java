package io.github.dockerdigest.copy;

import io.github.dockerdigest.image.Repository;

/** Receives the progress of a copy's blob uploads, from several threads. */
public interface CopyProgress {
  CopyProgress SILENT = (target, done, total) -> {};

  void sent(Repository target, long done, long total);

  default void ended() {}
}
