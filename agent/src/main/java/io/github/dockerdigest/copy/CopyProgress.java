package io.github.dockerdigest.copy;

import io.github.dockerdigest.image.Repository;

/** Told how a copy's blobs are getting on, from several threads. */
public interface CopyProgress {
  CopyProgress SILENT = (target, done, total) -> {};

  void sent(Repository target, long done, long total);

  default void ended() {}
}
