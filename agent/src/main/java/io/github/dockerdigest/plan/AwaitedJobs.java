package io.github.dockerdigest.plan;

import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.plan.ImagePlan.ContainerPlan;
import java.util.List;

/**
 * An image's stopped one-shot containers, such as migrations, that running Compose services depend
 * on. Each runs again in the next update of such a service.
 */
public record AwaitedJobs(ImagePlan plan) {
  public List<String> names() {
    return all().stream().map(job -> job.container().name()).toList();
  }

  /** Whether one of them would run on content that it has not run before. */
  boolean haveNewContent() {
    return all().stream()
        .filter(job -> plan.spec().selection().followsItsImage(job.container()))
        .anyMatch(job -> job.stale() || job.container().neverStarted());
  }

  private List<ContainerPlan> all() {
    List<ContainerPlan> stopped =
        plan.containers().stream().filter(each -> each.container().stopped()).toList();
    if (stopped.isEmpty()) {
      return stopped;
    }
    List<Container> onHost = plan.observed().inventory().containers();
    List<Container> running = onHost.stream().filter(each -> !each.stopped()).toList();
    List<Container> jobs = new ComposeDependencies(onHost).jobsAwaitedBy(running);
    return stopped.stream().filter(each -> jobs.contains(each.container())).toList();
  }
}
