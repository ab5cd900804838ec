package io.github.dockerdigest.workload;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.base.Text;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.Task;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.plan.Workload;
import java.util.List;
import java.util.Optional;

/** The journal's notes on a swarm service. Images are in the spelling of its spec. */
public record SwarmNotes(Workload move) {
  /** Refuses what could not be watched to an end, or not be undone. */
  static Workload of(Engine engine, Service service, Reference target) {
    if (engine.swarm().isJob(service)) {
      throw Refusals.of(
          service,
          "it is a job, and an update would run it again",
          "give it the new image with `docker service update --image` when it is next due");
    }
    List<Task> tasks = engine.swarm().tasks(service);
    new SwarmPlacement(service, engine.swarm().members(), engine.swarm()::wantedTasks)
        .requireRoomFor(tasks);
    Optional<Digest> runs = digestOf(engine, service);
    if (runs.isEmpty() && tasks.stream().anyMatch(Task::running)) {
      throw Refusals.of(
          service,
          "its image has no digest, and this node cannot tell which one it runs, so there is no way"
              + " back",
          "pin it once with `docker service update --with-registry-auth --image %s %s`"
              .formatted(service.image(), service.name()));
    }
    ObjectNode notes =
        Json.object()
            .put("id", service.id())
            .put("found", service.image())
            .put("before", runs.map(service::imageAt).orElse(service.image()))
            .put("after", service.imageAt(requireNonNull(target.digest())))
            .put("last_update", service.updateStartedAt());
    return new Workload(Workload.Kind.SWARM, service.name(), target, true, notes);
  }

  /** What a service runs: its spec's digest or, without one, that of a task on this node. */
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
    return move.note("id");
  }

  /**
   * Differs from {@link #found} where that is a bare tag, which is no way back once it has moved.
   */
  String before() {
    return move.note("before");
  }

  String found() {
    return move.note("found");
  }

  String after() {
    return move.note("after");
  }

  Superseded removed() {
    return new Superseded("removed service " + move.name());
  }

  static Superseded overruled(Service service) {
    return new Superseded("given " + service + " the image " + Text.printable(service.image()));
  }

  /** Whether nothing has been rolled out, or back, since the plan was made. */
  boolean isUntouched(Service service) {
    return service.image().equals(found())
        && service.updateStartedAt().equals(move.note("last_update"));
  }

  /** Whether someone has given it an image that is no part of this move. */
  boolean isOverruled(Service service) {
    return !List.of(found(), before(), after()).contains(service.image());
  }
}
