package io.github.dockerdigest.workload;

import io.github.dockerdigest.engine.Inspection;
import java.util.List;

/** Replaces containers of a Compose service by ones of the image that its tag has now. */
interface ComposeDeployer {
  /**
   * Refuses to go on if the files have been edited, since the plan, in a way that it would deploy.
   */
  void requireNoEdits(List<Inspection> replicas);

  /** Also creates the replicas that are missing, and starts all of them if the service ran. */
  void replace(List<Inspection> outdated);
}
