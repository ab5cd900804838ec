package io.github.dockerdigest.sync;

import java.util.Map;
import java.util.Optional;

/** The resources that a prefetch found in sync. That holds until something else has had a turn. */
public final class Prefetch {
  public static final Prefetch NONE = new Prefetch(Map.of());

  private final Map<Resource, Assessment> inSync;

  Prefetch(Map<Resource, Assessment> inSync) {
    this.inSync = inSync;
  }

  Optional<Assessment> of(Resource resource) {
    return Optional.ofNullable(inSync.get(resource));
  }
}
