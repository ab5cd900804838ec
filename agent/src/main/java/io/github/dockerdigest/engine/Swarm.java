package io.github.dockerdigest.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorCode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.inventory.Service;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The swarm that this engine manages, if any. */
public final class Swarm {
  private static final Duration LOG_WAIT = Duration.ofSeconds(5);

  private final Api api;
  private final Supplier<EngineInfo> info;

  /** The platforms of a swarm's nodes, and whether this node is the leader. */
  public record Nodes(List<Platform> platforms, boolean leader) {}

  Swarm(Api api, Supplier<EngineInfo> info) {
    this.api = api;
    this.info = info;
  }

  /** Empty unless this engine is a swarm manager. */
  public List<Service> services() {
    if (info.get().swarmNode().isEmpty()) {
      return List.of();
    }
    requireLeader();
    return Json.elements(api.json(Call.to("list its services", "GET", "/services"))).stream()
        .map(Service::new)
        .sorted(Comparator.comparing(Service::name))
        .toList();
  }

  public Optional<Service> find(String id) {
    return api.find(Call.to("inspect service " + id, "GET", "/services/%s", id)).map(Service::new);
  }

  /** The service's tasks, including those that have ended. */
  public List<Task> tasks(Service service) {
    return tasks("list the tasks of " + service, "service", service.id());
  }

  /** The tasks of all services whose desired state is {@code running}. */
  public List<Task> desiredTasks() {
    return tasks("list its tasks", "desired-state", "running");
  }

  /**
   * Whether the service runs to completion: it has a job mode, or its tasks have completed, as
   * those of a migration do.
   */
  public boolean isJob(Service service) {
    if (service.isJob()) {
      return true;
    }
    List<Task> tasks = tasks(service);
    return tasks.stream().noneMatch(Task::desired)
        && tasks.stream()
            .max(Comparator.comparing(Task::createdAt))
            .filter(last -> last.state().equals("complete"))
            .isPresent();
  }

  /** Without a {@code login}, the nodes keep the credentials that the service has. */
  public void setImage(
      Service service, String image, Optional<Credentials> login, Repository repository) {
    // An update replaces the whole spec, so the other fields are sent back unchanged.
    JsonNode spec = service.json().path("Spec").deepCopy();
    spec.withObject("/TaskTemplate/ContainerSpec").put("Image", image);
    api.json(update(service).sending(spec).as(login, repository));
  }

  /** Restores the previous spec, using the service's own rollback settings. */
  public void rollBack(Service service) {
    api.json(update(service).query("rollback", "previous").sending(service.json().path("Spec")));
  }

  /** Empty if the task's node or log driver does not provide them. */
  public List<String> lastLogLines(Task task, int count) {
    Call call = Call.to("read the log of task " + task.id(), "GET", "/tasks/%s/logs", task.id());
    try {
      return Logs.last(
          api, call.within(LOG_WAIT), count, task.json().at("/Spec/ContainerSpec/TTY").asBoolean());
    } catch (AgentException unavailable) {
      return List.of();
    }
  }

  public Nodes nodes() {
    List<Node> nodes = members();
    return new Nodes(
        nodes.stream()
            .flatMap(node -> node.platform().stream())
            .distinct()
            .sorted(Comparator.comparing(Platform::toString))
            .toList(),
        nodes.stream()
            .anyMatch(node -> node.id().equals(info.get().swarmNode()) && node.isLeader()));
  }

  public List<Node> members() {
    return Json.elements(api.json(Call.to("list its nodes", "GET", "/nodes"))).stream()
        .map(Node::new)
        .toList();
  }

  private List<Task> tasks(String action, String filter, String value) {
    ObjectNode filters = Json.object();
    filters.putArray(filter).add(value);
    Call list = Call.to(action, "GET", "/tasks").query("filters", Json.string(filters));
    return api.find(list).stream()
        .flatMap(tasks -> Json.elements(tasks).stream())
        .map(Task::new)
        .toList();
  }

  /**
   * Fails fast: {@code /info} reports a missing leader at once, while other calls wait 20 seconds.
   */
  private void requireLeader() {
    JsonNode now = api.json(Call.to("describe itself", "GET", "/info"));
    if (Json.text(now.at("/Swarm/Error")).contains("does not have a leader")) {
      throw new AgentException(
          ErrorCode.SWARM_NO_QUORUM,
          "could not list the swarm's services: it has lost its quorum; bring more than half of its"
              + " managers online");
    }
  }

  private static Call update(Service service) {
    return Call.to("update " + service, "POST", "/services/%s/update", service.id())
        .query("version", service.json().at("/Version/Index").asLong());
  }
}
