package io.github.dockerdigest.workload;

import io.github.dockerdigest.engine.Inspection;
import java.util.List;
import java.util.function.Predicate;

/** Replaces containers of a Compose service with containers of the tag's current image. */
interface ComposeDeployer {
  /** Fails if the files were edited after the plan, and the edit would be deployed. */
  void requireNoEdits(List<Inspection> replicas);

  /**
   * Finishes the {@link StartFirst} replacements that an interrupted run has begun, for the old
   * containers that match {@code replaced}. Such a replacement may be the only container that
   * serves traffic.
   */
  default void resume(Predicate<Inspection> replaced) {}

  /** Also creates missing replicas, and starts all replicas if the service was running. */
  void replace(List<Inspection> outdated);
}
