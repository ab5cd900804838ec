package io.github.dockerdigest.observe;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.plan.Workload;
import io.github.dockerdigest.workload.NewDependency;
import java.util.List;
import java.util.Optional;

/**
 * Checks the images of the Compose services that an update starts only because another depends on
 * them. No plan has checked their signatures, and they may not be on the host.
 */
record DependencyImages(Observer observer) {
  /**
   * Throws unless each new dependency of the workload can start on content that may be deployed.
   */
  void requireNewOnes(Workload workload) {
    String what = "a new dependency of " + workload;
    for (NewDependency dependency : observer.drivers().newDependenciesOf(workload)) {
      if (pullOf(dependency, what).isEmpty()) {
        new LocalTagVerifier(observer).require(what, dependency.image(), null);
      }
    }
  }

  /** For a job that runs from its local tag, although the update of that tag is held. */
  void requireJob(Workload job) {
    Optional<Digest> ran =
        observer
            .engine()
            .containers()
            .named(job.name())
            .map(Inspection::container)
            .filter(container -> !container.neverStarted())
            .map(Container::imageId);
    new LocalTagVerifier(observer).require(job.toString(), job.image(), ran.orElse(null));
  }

  List<DependencyPull> pullsFor(List<Workload> workloads) {
    return workloads.stream()
        .flatMap(each -> observer.drivers().newDependenciesOf(each).stream())
        .distinct()
        .flatMap(each -> DependencyPull.of(observer, each).stream())
        .toList();
  }

  private Optional<DependencyPull> pullOf(NewDependency dependency, String what) {
    try {
      return DependencyPull.of(observer, dependency);
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException error) {
      throw error.within("will not start " + what);
    }
  }
}
