package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.engine.Node;
import io.github.dockerdigest.engine.Task;
import io.github.dockerdigest.inventory.Service;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Predicts whether the swarm can schedule a service's new tasks. The swarm stops an old task
 * without checking that, and a rollback could then not be scheduled either. The rules are from
 * swarmkit's {@code manager/scheduler/filter.go}.
 */
final class SwarmPlacement {
  private static final Pattern CONSTRAINT = Pattern.compile("\\s*(\\S+?)\\s*([=!])=\\s*(.*?)\\s*");
  private static final long UNLIMITED = Integer.MAX_VALUE;

  private final Service service;
  private final JsonNode template;
  private final List<Node> nodes;
  private final Supplier<List<Task>> allTasks;

  /** {@code allTasks} is only called for a service that reserves resources. */
  SwarmPlacement(Service service, List<Node> nodes, Supplier<List<Task>> allTasks) {
    this.service = service;
    this.template = service.json().at("/Spec/TaskTemplate");
    this.nodes = nodes;
    this.allTasks = Lazy.of(allTasks);
  }

  void requireRoomFor(List<Task> tasks) {
    if (tasks.stream().anyMatch(Task::isUnschedulable)) {
      throw refusal("no node has a place for one of its tasks");
    }
    List<Task> desired = tasks.stream().filter(Task::desired).toList();
    for (Node node : nodes) {
      boolean hasTaskOnUnavailableNode =
          !node.acceptsTasks()
              && desired.stream().anyMatch(task -> task.nodeId().equals(node.id()));
      // The tasks on an active node make room for their own replacements.
      if (hasTaskOnUnavailableNode && (service.isGlobal() || capacity() < service.replicas())) {
        throw refusal(node + " takes no new task, and no other node can take over");
      }
    }
    if (service.startsFirst() && !desired.isEmpty() && isFull()) {
      throw refusal(
          "it starts a new task before it stops the old one, and no node has room for it");
    }
  }

  private boolean isFull() {
    return service.isGlobal() ? bindsHostPort() : capacity() == service.replicas();
  }

  private long capacity() {
    return nodes.stream()
        .filter(node -> node.acceptsTasks() && meetsConstraints(node) && hasPlatform(node))
        .mapToLong(this::capacity)
        .sum();
  }

  private long capacity(Node node) {
    long limit = template.at("/Placement/MaxReplicas").asLong();
    long capacity = bindsHostPort() ? 1 : limit > 0 ? limit : UNLIMITED;
    for (String resource : List.of("NanoCPUs", "MemoryBytes")) {
      long each = template.at("/Resources/Reservations").path(resource).asLong();
      if (each > 0) {
        capacity = Math.min(capacity, Math.max(0, free(node, resource)) / each);
      }
    }
    return capacity;
  }

  private long free(Node node, String resource) {
    return node.capacity(resource)
        - allTasks.get().stream()
            .filter(task -> task.nodeId().equals(node.id()))
            .filter(task -> !task.serviceId().equals(service.id()))
            .mapToLong(task -> task.reserves(resource))
            .sum();
  }

  private boolean bindsHostPort() {
    return Json.elements(service.json().at("/Spec/EndpointSpec/Ports")).stream()
        .anyMatch(
            port ->
                Json.text(port.path("PublishMode")).equals("host") && port.has("PublishedPort"));
  }

  /** An unknown constraint counts as unmet, so that no task is stopped without a replacement. */
  private boolean meetsConstraints(Node node) {
    return Json.strings(template.at("/Placement/Constraints")).stream()
        .map(CONSTRAINT::matcher)
        .allMatch(constraint -> constraint.matches() && meets(node, constraint));
  }

  private static boolean meets(Node node, Matcher constraint) {
    boolean equal = constraint.group(2).equals("=");
    return node.attribute(constraint.group(1))
        .filter(value -> value.equalsIgnoreCase(constraint.group(3)) == equal)
        .isPresent();
  }

  private boolean hasPlatform(Node node) {
    List<JsonNode> platforms = Json.elements(template.at("/Placement/Platforms"));
    return platforms.isEmpty() || platforms.stream().anyMatch(node::runs);
  }

  private AgentException refusal(String why) {
    return Refusals.of(
        service,
        why + ", so an update could not finish",
        "see `docker node ls` and `docker service ps --no-trunc %s`".formatted(service.name()));
  }
}
