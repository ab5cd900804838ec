package io.github.dockerdigest.registry;

import java.time.Instant;
import java.util.Optional;

/** Remembers, between runs, which registries have asked to be left alone. */
public interface BackoffStore {
  Optional<Instant> until(String host);

  void remember(String host, Instant until);
}
