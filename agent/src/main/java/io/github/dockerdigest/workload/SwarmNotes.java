package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Task;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.plan.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Typed access to a swarm service's {@link Workload#notes}: the JSON that an update stores in its
 * journal, so that it can be finished or rolled back after a crash. Image names are written as in
 * the service's spec.
 */
public record SwarmNotes(Workload workload) {
  /** Refuses an update that could not finish, or could not be rolled back. */
  static Workload of(Engine engine, Service service, Reference target, Duration timeToUnhealthy) {
    if (engine.swarm().isJob(service)) {
      throw Refusals.of(
          service,
          "it is a job, and an update would run it again",
          "give it the new image with `docker service update --image` when it is next due");
    }
    List<Task> tasks = engine.swarm().tasks(service);
    new SwarmPlacement(service, engine.swarm().members(), engine.swarm()::desiredTasks)
        .requireRoomFor(tasks);
    Optional<Digest> runs = digestOf(engine, service);
    if (runs.isEmpty() && tasks.stream().anyMatch(Task::running)) {
      throw Refusals.of(
          service,
          "its image has no digest, and this node cannot tell which one it runs, so there is no"
              + " image to roll back to",
          "pin it once with `docker service update --with-registry-auth --image %s %s`"
              .formatted(service.image(), service.name()));
    }
    ObjectNode notes =
        Json.object()
            .put("id", service.id())
            .put("found", service.image())
            .put("before", runs.map(service::imageAt).orElse(service.image()))
            .put("after", service.imageAt(target))
            .put("unhealthy_after_seconds", timeToUnhealthy.toSeconds())
            .put("last_update", service.updateStartedAt());
    return new Workload(Workload.Kind.SWARM, service.name(), target, true, notes);
  }

  /** The digest in the service's spec or, if there is none, the digest of a task on this node. */
  public static Optional<Digest> digestOf(Engine engine, Service service) {
    return service
        .digest()
        .or(
            () ->
                engine.swarm().tasks(service).stream()
                    .filter(Task::running)
                    .flatMap(task -> engine.containers().find(task.containerId()).stream())
                    .flatMap(found -> engine.images().find(found.container().imageId()).stream())
                    .flatMap(
                        image ->
                            service
                                .follows()
                                .flatMap(name -> image.digestIn(name.repository(), null))
                                .stream())
                    .findFirst());
  }

  String id() {
    return workload.note("id");
  }

  /** The image to roll back to. Unlike {@link #found}, it has a digest if any task was running. */
  String before() {
    return workload.note("before");
  }

  /** The image in the service's spec when the update was planned. */
  String found() {
    return workload.note("found");
  }

  /** The image to update to. */
  String after() {
    return workload.note("after");
  }

  /** The longest time that a task's health check may take, on the new image or the old. */
  Duration timeToUnhealthy() {
    return Duration.ofSeconds(workload.notes().path("unhealthy_after_seconds").asLong());
  }

  Superseded removed() {
    return new Superseded("removed service " + workload.name());
  }

  static Superseded superseded(Service service) {
    return new Superseded("given " + service + " the image " + Text.printable(service.image()));
  }

  /** Whether the service has had no update or rollback since the plan. */
  boolean isUntouched(Service service) {
    return service.image().equals(found())
        && service.updateStartedAt().equals(workload.note("last_update"));
  }

  /** Whether someone else has given the service another image. */
  boolean isSuperseded(Service service) {
    return !List.of(found(), before(), after()).contains(service.image());
  }
}
