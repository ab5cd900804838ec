package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineInfo;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Workload;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Plans the replacement of plain containers, which neither Compose nor systemd manages, and of
 * those that share their namespaces.
 */
final class ContainerPlanner {
  private static final String DEFINED_IMAGE = "io.github.dockerdigest.defined-image";
  private final Engine engine;
  private final HostImages images;
  private final Dependants dependants;
  private final Predicate<Inspection> isPlain;

  ContainerPlanner(
      Engine engine, HostImages images, Dependants dependants, Predicate<Inspection> isPlain) {
    this.engine = engine;
    this.images = images;
    this.dependants = dependants;
    this.isPlain = isPlain;
  }

  /** Each container comes before the containers that join its namespaces. */
  List<Workload> plan(List<Inspection> stale, Definitions definitions) {

    Set<String> staleIds = stale.stream().map(Inspection::id).collect(Collectors.toSet());
    Map<String, Workload> workloads = new LinkedHashMap<>();
    Deque<Inspection> queue = new ArrayDeque<>(stale);
    while (!queue.isEmpty()) {
      Inspection container = queue.remove();
      check(container);
      workloads.remove(container.id());
      workloads.put(container.id(), workload(container, definitions));
      for (Inspection dependant : dependants.joining(container)) {
        boolean recreatable = !container.autoRemove() && isPlain.test(dependant);
        new DependantCheck(images, definitions.selection())
            .check(container, dependant, staleIds.contains(dependant.id()), recreatable);
        queue.add(dependant);
      }
    }
    return List.copyOf(workloads.values());
  }

  private Workload workload(Inspection container, Definitions definitions) {
    ContainerTemplate template = new ContainerFactory(engine, images).templateOf(container);
    Workload workload =
        ContainerNotes.of(container, template, ForegroundClients.mayWaitFor(container, engine));
    Reference tag = definitions.tagOf(container);
    return tag.equals(workload.image())
        ? workload
        : new ContainerNotes(workload)
            .movedTo(tag, defined(container).orElseGet(() -> template.withImage(tag)));
  }

  /**
   * The container's new settings from Puppet, if there are any. A {@code docker::run} without a
   * systemd unit has its settings only as a shell command, so the Puppet module passes them by
   * creating a container that is never started. That container's label {@link #DEFINED_IMAGE} has
   * the image name as it is written in the Puppet manifest.
   */
  private Optional<ContainerTemplate> defined(Inspection container) {
    return engine
        .containers()
        .named(TempNames.definition(container.name()))
        .map(
            definition -> {
              ContainerTemplate template =
                  new ContainerFactory(engine, images).templateOf(definition);
              ObjectNode request = template.request();
              request.set("Image", request.withObjectProperty("Labels").remove(DEFINED_IMAGE));
              request
                  .withObjectProperty("HostConfig")
                  .set("ContainerIDFile", container.json().at("/HostConfig/ContainerIDFile"));
              List<String> anonymous = ComposeNotes.anonymousVolumes(container).toList();
              ArrayNode mounts = container.json().path("Mounts").deepCopy();
              mounts.removeIf(mount -> !anonymous.contains(Json.text(mount.path("Name"))));
              return new ContainerTemplate(request, mounts, template.networks());
            });
  }

  private void check(Inspection container) {
    if (engine.info().store() == EngineInfo.Store.PODMAN) {
      throw Refusals.of(
          container,
          "Podman's Docker API does not show all of a container's settings",
          "run it from a systemd unit, such as a Quadlet");
    }
    if (container.attached()
        && container.running()
        && new OwnContainer(engine).find().isPresent()) {
      throw Refusals.of(
          container,
          "it was not started with --detach, so a systemd unit or a script may own it, which an"
              + " agent in a container cannot see",
          "run the agent on the host, or label it docker-digest.enable=false");
    }
    if (container.state().equals("paused")) {
      throw Refusals.of(container, "it is paused", "unpause or stop it");
    }
    List<Inspection> linking = dependants.linking(container);
    if (!linking.isEmpty()) {
      throw Refusals.of(
          container,
          linking.get(0) + " has a legacy link to it, which would break",
          "put both on a user-defined network");
    }
  }
}
