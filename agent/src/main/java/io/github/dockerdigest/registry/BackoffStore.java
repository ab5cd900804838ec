package io.github.dockerdigest.registry;

import java.time.Instant;
import java.util.Optional;

/** Stores, across runs, until when a rate-limited registry must not be contacted. */
public interface BackoffStore {
  Optional<Instant> until(String host);

  void remember(String host, Instant until);
}
