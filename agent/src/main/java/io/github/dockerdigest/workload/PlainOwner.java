package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Failure;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineRefusal;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.state.Move;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/**
 * Replaces a container that nothing else owns. The old one is only set aside, under another name,
 * until the whole update has passed.
 */
final class PlainOwner implements Owner {
  private static final Duration INTERVAL = Duration.ofMillis(25);
  private static final Duration SUPERVISOR_GRACE = Duration.ofSeconds(3);
  private static final Duration REMOVAL = Duration.ofSeconds(60);

  private final Containers containers;
  private final HostImages images;
  private final Replacements replacements;

  PlainOwner(Engine engine, HostImages images) {
    this.containers = engine.containers();
    this.images = images;
    this.replacements = new Replacements(engine, images);
  }

  @Override
  public void prepare(Move move) {
    next(new PlainMove(move));
  }

  @Override
  public void advance(Move move, Gate gate) {
    PlainMove notes = new PlainMove(move);
    if (containers
        .named(move.name())
        .map(holder -> holder.id().equals(notes.oldId()))
        .orElse(true)) {
      next(notes).ifPresent(next -> swap(notes, next));
    }
    Optional<Inspection> holder = containers.named(move.name());
    if (holder.isEmpty() && move.running() && notes.savedRequest().isPresent()) {
      // An interrupted run started this --rm container, and it has just gone.
      throw new Unhealthy("container " + move.name() + " exited, and removed itself", List.of());
    }
    Optional<Inspection> successor = holder.filter(notes::isSuccessor);
    Optional<Inspection> old = containers.find(notes.oldId());
    old.ifPresent(this::stop);
    if (move.running()) {
      successor.ifPresent(container -> start(container, gate));
    }
    // A stopped container with the policy `always` would come back with the engine.
    old.filter(container -> restartsAlways(container.json().at("/HostConfig/RestartPolicy")))
        .ifPresent(
            container -> containers.setRestartPolicy(container, Json.object().put("Name", "no")));
    if (move.running()) {
      successor.ifPresent(gate::pass);
    }
  }

  @Override
  public void revert(Move move, Gate gate) {
    PlainMove notes = new PlainMove(move);
    Optional<Inspection> successor = containers.named(move.name()).filter(notes::isSuccessor);
    if (successor.isPresent() && !runsItsTag(successor.get(), notes)) {
      withdraw(notes, successor.get());
    }
    Optional<Inspection> restored = restore(notes);
    containers.named(notes.nextName()).ifPresent(containers::remove);
    if (move.running() && restored.isPresent()) {
      Inspection container = restored.get();
      if (!container.running() || lostItsNamespace(container)) {
        stop(container);
        revive(notes, container, gate);
      }
    }
  }

  @Override
  public void finish(Move move) {
    PlainMove notes = new PlainMove(move);
    Optional<Inspection> next = containers.named(notes.nextName());
    Optional<Inspection> old = containers.named(notes.oldName());
    if (next.isPresent() && containers.named(move.name()).isEmpty() && old.isPresent()) {
      // With rollback off, a swap that failed halfway ends here.
      containers.rename(next.get(), move.name());
    } else {
      next.ifPresent(this::discardSpare);
    }
    old.ifPresent(this::discardSpare);
  }

  /** The replacement, not yet started. Empty where the user has removed the container meanwhile. */
  private Optional<Inspection> next(PlainMove notes) {
    return notes
        .savedRequest()
        .or(() -> containers.find(notes.oldId()).map(replacements::requestFor))
        .map(request -> replacements.make(notes.nextName(), request))
        .or(() -> containers.named(notes.nextName()));
  }

  private void swap(PlainMove notes, Inspection next) {
    containers.find(notes.oldId()).ifPresent(this::stop);
    if (supervisorReplaces(notes, notes.oldId())) {
      return;
    }
    containers
        .named(notes.move().name())
        .filter(holder -> holder.id().equals(notes.oldId()))
        .ifPresent(old -> containers.rename(old, notes.oldName()));
    containers.rename(next, notes.move().name());
  }

  /** A successor is removed only where there is something to put in its place. */
  private void withdraw(PlainMove notes, Inspection successor) {
    stop(successor);
    if (!supervisorReplaces(notes, successor.id())
        && (notes.savedRequest().isPresent() || containers.find(notes.oldId()).isPresent())) {
      containers.remove(successor);
    }
  }

  /** The container that is to have the name, under that name. */
  private Optional<Inspection> restore(PlainMove notes) {
    String name = notes.move().name();
    Optional<Inspection> holder = containers.named(name);
    Optional<Inspection> old = containers.find(notes.oldId());
    if (old.isEmpty()) {
      return holder.isPresent() && !notes.isSuccessor(holder.get())
          ? Optional.empty()
          : notes.savedRequest().map(request -> replacements.make(name, request)).or(() -> holder);
    }
    if (holder.isPresent() && !holder.get().id().equals(notes.oldId())) {
      discard(old.get());
      return Optional.empty();
    }
    if (holder.isEmpty()) {
      containers.rename(old.get(), name);
    }
    if (restartsAlways(notes.restartPolicy())) {
      containers.setRestartPolicy(old.get(), notes.restartPolicy());
    }
    return containers.find(notes.oldId());
  }

  private void revive(PlainMove notes, Inspection container, Gate gate) {
    if (notes.savedRequest().isPresent() || container.startedAt().isAfter(Instant.EPOCH)) {
      // It has run before, so a refusal is the host's, and the next run tries again.
      containers.start(container);
    } else {
      start(container, gate);
    }
    try {
      gate.pass(container);
    } catch (Unhealthy unhealthy) {
      notes.savedRequest().ifPresent(request -> keepSettings(container, request));
      throw unhealthy;
    }
  }

  /** The journal is about to close, and a {@code --rm} container that exits leaves nothing. */
  private void keepSettings(Inspection container, ObjectNode request) {
    Optional<Inspection> now = containers.find(container.id());
    if (now.filter(Inspection::running).isEmpty()) {
      now.ifPresent(this::stop);
      replacements.make(container.name(), request);
    }
  }

  /**
   * Waits a moment for a loop around {@code docker run}, so that the two do not both restart it.
   */
  private boolean supervisorReplaces(PlainMove notes, String stoppedId) {
    return notes.maybeSupervised()
        && Deadline.after(SUPERVISOR_GRACE)
            .await(
                INTERVAL,
                () ->
                    containers
                        .named(notes.move().name())
                        .filter(holder -> !holder.id().equals(stoppedId))
                        .filter(holder -> !holder.state().equals("created"))
                        .isPresent());
  }

  /** True of a {@code --rm} container that an interrupted revert has already made again. */
  private boolean runsItsTag(Inspection successor, PlainMove notes) {
    return containers.find(notes.oldId()).isEmpty()
        && images
            .find(notes.move().image().localName(), null)
            .filter(tagged -> tagged.id().equals(successor.container().imageId()))
            .isPresent();
  }

  /** A container that joins another is cut off once the other has been restarted. */
  private boolean lostItsNamespace(Inspection container) {
    return Dependants.joinedBy(container).stream()
        .flatMap(name -> containers.find(name).stream())
        .anyMatch(joined -> joined.startedAt().isAfter(container.startedAt()));
  }

  private void start(Inspection container, Gate gate) {
    try {
      containers.start(container);
    } catch (EngineRefusal refusal) {
      throw gate.failure(container, "could not start: " + refusal.reason());
    }
  }

  private void stop(Inspection container) {
    if (container.running()) {
      containers.stop(container);
    }
    Deadline deadline = Deadline.after(REMOVAL);
    if (container.autoRemove()
        && !container.state().equals("created")
        && !deadline.await(INTERVAL, () -> containers.find(container.id()).isEmpty())) {
      throw new Failure(
          ErrorKind.TIMEOUT,
          "the engine did not remove the stopped %s within %s; see the engine's log"
              .formatted(container, deadline));
    }
  }

  private void discard(Inspection container) {
    stop(container);
    containers.remove(container);
  }

  /** One that the engine cannot let go of must not hold up every later update. */
  private void discardSpare(Inspection spare) {
    stop(spare);
    try {
      containers.remove(spare);
    } catch (EngineRefusal refusal) {
      LoggerFactory.getLogger(PlainOwner.class).warn("{}; remove it later", refusal.getMessage());
    }
  }

  private static boolean restartsAlways(JsonNode policy) {
    return Json.text(policy.path("Name")).equals("always");
  }
}
