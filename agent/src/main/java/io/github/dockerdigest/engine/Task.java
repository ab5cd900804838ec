package io.github.dockerdigest.engine;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import java.time.Instant;
import java.util.Set;

/** One attempt of a swarm to run a replica of a service. */
public record Task(JsonNode json) {
  public String id() {
    return Json.text(json.path("ID"));
  }

  /** Identifies the replica. All tasks of one replica have the same slot. */
  public String slot() {
    return Json.text(json.has("Slot") ? json.path("Slot") : json.path("NodeID"));
  }

  /** Empty until the scheduler has chosen a node. */
  public String nodeId() {
    return Json.text(json.path("NodeID"));
  }

  public String serviceId() {
    return Json.text(json.path("ServiceID"));
  }

  /** The task's reservation of {@code NanoCPUs} or {@code MemoryBytes}. */
  public long reserves(String resource) {
    return json.at("/Spec/Resources/Reservations").path(resource).asLong();
  }

  public String image() {
    return Json.text(json.at("/Spec/ContainerSpec/Image"));
  }

  /** Such as {@code pending}, {@code preparing}, {@code starting} or {@code failed}. */
  public String state() {
    return Json.text(json.at("/Status/State"));
  }

  /** If the image has a health check, this is true only after it has passed. */
  public boolean running() {
    return state().equals("running");
  }

  /** Whether the task ended although the swarm did not stop it. */
  public boolean died() {
    return Set.of("failed", "rejected", "complete").contains(state());
  }

  /** False once the swarm has shut the task down or replaced it. */
  public boolean desired() {
    return Set.of("ready", "running").contains(Json.text(json.path("DesiredState")));
  }

  public boolean isUnschedulable() {
    return desired() && state().equals("pending") && error().startsWith("no suitable node");
  }

  /** Whether no node has begun to pull or start the task's image. */
  public boolean isWaiting() {
    return Set.of("new", "allocated", "pending", "assigned", "accepted", "ready").contains(state());
  }

  /**
   * Whether the task's container was removed before it started, as by {@code docker system prune}.
   */
  public boolean lostItsContainer() {
    return died() && error().contains("No such container");
  }

  /** The swarm's error message; empty if there is none. */
  public String error() {
    return Text.printable(Json.text(json.at("/Status/Err")));
  }

  /** Empty until its node has created the container. */
  public String containerId() {
    return Json.text(json.at("/Status/ContainerStatus/ContainerID"));
  }

  public Instant createdAt() {
    return Instant.parse(Json.text(json.path("CreatedAt")));
  }

  /** When it reached its present state. */
  public Instant changedAt() {
    return Instant.parse(Json.text(json.at("/Status/Timestamp")));
  }

  public int exitCode() {
    return json.at("/Status/ContainerStatus/ExitCode").asInt();
  }
}
