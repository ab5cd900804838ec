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

  /** The same for all attempts at one replica. */
  public String slot() {
    return Json.text(json.has("Slot") ? json.path("Slot") : json.path("NodeID"));
  }

  /** Empty until the scheduler has chosen one. */
  public String nodeId() {
    return Json.text(json.path("NodeID"));
  }

  public String serviceId() {
    return Json.text(json.path("ServiceID"));
  }

  /** How much it reserves of {@code NanoCPUs} or {@code MemoryBytes}. */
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

  /** Where the image has a health check, it has passed. */
  public boolean running() {
    return state().equals("running");
  }

  /** It ended without being told to. */
  public boolean died() {
    return Set.of("failed", "rejected", "complete").contains(state());
  }

  /** False once the swarm has given it up or replaced it. */
  public boolean wanted() {
    return Set.of("ready", "running").contains(Json.text(json.path("DesiredState")));
  }

  public boolean hasNoPlace() {
    return wanted() && state().equals("pending") && error().startsWith("no suitable node");
  }

  /** No node has begun to pull or start its image. */
  public boolean isWaiting() {
    return Set.of("new", "allocated", "pending", "assigned", "accepted", "ready").contains(state());
  }

  /** Its container was removed before it started, as by {@code docker system prune}. */
  public boolean lostItsContainer() {
    return died() && error().contains("No such container");
  }

  /** The swarm's words for what went wrong; empty where it has none. */
  public String error() {
    return Text.printable(Json.text(json.at("/Status/Err")));
  }

  /** Empty until its node has made one. */
  public String containerId() {
    return Json.text(json.at("/Status/ContainerStatus/ContainerID"));
  }

  public Instant createdAt() {
    return Instant.parse(Json.text(json.path("CreatedAt")));
  }
}
