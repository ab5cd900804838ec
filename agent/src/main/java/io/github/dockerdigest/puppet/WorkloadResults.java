package io.github.dockerdigest.puppet;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.plan.ComposeDependencies;
import io.github.dockerdigest.plan.ImagePlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Lists the containers that puppetlabs-docker must not restart, so that the Puppet module can
 * suppress those restarts. A container is listed by its name, and a Compose service as {@code
 * PROJECT/SERVICE}.
 *
 * @param restarted the workloads that this request has restarted, also those of other images
 * @param kept the workloads that stay on their previous tag for now, each with its current image
 *     name
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record WorkloadResults(List<String> restarted, Map<String, String> kept) {
  static final WorkloadResults NONE = new WorkloadResults(List.of(), Map.of());

  /** For a plan that restarts nothing. */
  static WorkloadResults of(ImagePlan plan) {
    return of(plan, container -> false);
  }

  static WorkloadResults after(ImagePlan plan, Engine engine) {
    List<Container> due = plan.containersDue();
    return of(
        plan,
        old ->
            due.contains(old)
                && engine
                    .containers()
                    .named(old.name())
                    .filter(now -> !now.id().equals(old.id()))
                    .isPresent());
  }

  WorkloadResults withRestarted(List<String> names) {
    return new WorkloadResults(names, kept);
  }

  private static WorkloadResults of(ImagePlan plan, Predicate<Container> wasReplaced) {
    List<String> restarted = new ArrayList<>();
    Map<String, String> kept = new TreeMap<>();
    for (ImagePlan.ContainerPlan each : plan.containers()) {
      Container container = each.container();
      String name =
          container.composeService().isEmpty()
              ? container.name()
              : ComposeDependencies.serviceOf(container);
      if (wasReplaced.test(container)) {
        restarted.add(name);
      } else if (container.previousTag().isPresent()
          && !container.stopped()
          && !plan.tag().decision().skipped()) {
        kept.put(name, container.image());
      }
    }
    return new WorkloadResults(restarted.stream().distinct().toList(), kept);
  }
}
