package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.base.Json;
import io.github.dockerdigest.engine.Containers;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineRefusal;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.LocalImage;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A plain container's name, and the steps that pass it from the old container to the new one and
 * back. Each step looks at the engine first, so it can be repeated.
 */
final class ContainerSwap {
  private static final Logger LOG = LoggerFactory.getLogger(ContainerSwap.class);
  private static final Duration INTERVAL = Duration.ofMillis(25);
  private static final Duration SUPERVISOR_GRACE = Duration.ofSeconds(3);
  private static final Duration REMOVAL = Duration.ofSeconds(60);

  private final Engine engine;
  private final Containers containers;
  private final HostImages images;
  private final ContainerFactory replacements;
  private final AnonymousVolumes volumes;
  private final ContainerNotes notes;
  private final String name;

  ContainerSwap(Engine engine, HostImages images, ContainerNotes notes) {
    this.engine = engine;
    this.containers = engine.containers();
    this.images = images;
    this.replacements = new ContainerFactory(engine, images);
    this.volumes = new AnonymousVolumes(engine, notes);
    this.notes = notes;
    this.name = notes.move().name();
  }

  /** The container that has the name now. */
  Optional<Inspection> current() {
    return containers.named(name);
  }

  /** The replacement, under its temporary name and not yet started. */
  Inspection next() {
    return template()
        .map(template -> create(notes.nextName(), template))
        .or(() -> containers.named(notes.nextName()))
        .orElseThrow(() -> new Superseded("removed container " + name));
  }

  /** Stops the old container, and gives its name to the replacement. */
  void swap() {
    Inspection next = next();
    retireOld();
    if (supervisorReplaces(notes.oldId())) {
      return;
    }
    next = refreshed(next);
    current().filter(notes::isOld).ifPresent(old -> containers.rename(old, notes.oldName()));
    containers.rename(next, name);
  }

  /** With a restart policy, the engine would start it beside the new one after a reboot. */
  void retireOld() {
    old().ifPresent(this::stop);
    old()
        .filter(old -> restarts(old.json().at("/HostConfig/RestartPolicy")))
        .ifPresent(old -> containers.setRestartPolicy(old, Json.object().put("Name", "no")));
  }

  /**
   * Whether a rollback can keep it: a script or an interrupted run has put the old content back.
   */
  boolean isRestored(Inspection successor) {
    return successor.running()
        && !isCutOff(successor)
        && (notes.move().oldImage().isPresent() || old().isEmpty())
        && oldImage()
            .filter(id -> images.haveSameContent(successor.container().imageId(), id))
            .isPresent();
  }

  /** Removes the new container, unless nothing could take its place. */
  void withdraw(Inspection successor) {
    if (old().isEmpty()) {
      templateForRollback();
    }
    stop(successor);
    if (!supervisorReplaces(successor.id())) {
      volumes.discard(successor);
    }
  }

  /** Gives the name back to the old container, or to one like it. Starts nothing. */
  Inspection restore() {
    Optional<Inspection> current = current();
    Optional<Inspection> old = old();
    if (current.filter(other -> !notes.isOld(other)).isPresent()) {
      removeSpares();
      return current.get();
    }
    if (old.isEmpty()) {
      createOld();
    } else if (current.isEmpty()) {
      containers.rename(old.get(), name);
    }
    if (old.isPresent()
        && restarts(notes.restartPolicy())
        && !restarts(old.get().json().at("/HostConfig/RestartPolicy"))) {
      containers.setRestartPolicy(old.get(), notes.restartPolicy());
    }
    containers.named(notes.nextName()).ifPresent(volumes::discard);
    if (notes.autoRemove()) {
      removeSpares();
    }
    return current().orElseThrow(() -> new Removed("container " + name));
  }

  /** The journal is about to close, and a {@code --rm} container that exits leaves nothing. */
  void keepStopped(Inspection container) {
    Optional<Inspection> now = containers.find(container.id());
    if (now.filter(Inspection::running).isEmpty()) {
      now.ifPresent(this::stop);
      if (current().isEmpty()) {
        createOld();
      }
    }
  }

  /** One that the engine cannot remove must not hold up every later update. */
  void removeSpares() {
    if (current().isEmpty() && old().isPresent()) {
      // With rollback off, a swap that failed halfway ends here.
      containers.rename(next(), name);
    }
    try {
      containers.named(notes.nextName()).ifPresent(volumes::discard);
      containers.named(notes.oldName()).ifPresent(this::removeOld);
    } catch (EngineRefusal refusal) {
      if (!refusal.isForRemovedObject()) {
        LOG.warn("{}; remove it later", refusal.getMessage());
      }
    }
  }

  /** If the engine refuses, the container's image is to blame. */
  void startNew(Inspection container, HealthCheck gate) {
    try {
      start(container);
    } catch (EngineRefusal refusal) {
      throw refusal.isForRemovedObject()
          ? refusal
          : gate.failure(container, "could not start: " + refusal.reason());
    }
  }

  /** One that can never start again is removed, so that the next attempt creates it anew. */
  void start(Inspection container) {
    try {
      containers.start(container);
    } catch (EngineRefusal refusal) {
      if (hasLostNeighbour(container)) {
        containers.remove(container);
        throw new Removed("a network or a namespace of " + container);
      }
      throw refusal;
    }
  }

  void stop(Inspection container) {
    if (container.running()) {
      containers.stop(container);
    }
    Deadline deadline = Deadline.after(REMOVAL);
    if (container.autoRemove()
        && !container.state().equals("created")
        && !deadline.await(INTERVAL, () -> containers.find(container.id()).isEmpty())) {
      throw new AgentException(
          ErrorKind.TIMEOUT,
          "the engine did not remove the stopped %s within %s; see the engine's log"
              .formatted(container, deadline));
    }
  }

  /** Whether a container whose namespace it joins has been restarted or removed under it. */
  boolean isCutOff(Inspection container) {
    return Dependants.joinedBy(container).stream()
        .map(containers::find)
        .anyMatch(
            joined ->
                joined.map(owner -> owner.startedAt().isAfter(container.startedAt())).orElse(true));
  }

  private boolean hasLostNeighbour(Inspection container) {
    return notes
        .template()
        .filter(template -> replacements.hasLostNeighbour(container, template))
        .isPresent();
  }

  private Inspection create(String containerName, ContainerTemplate template) {
    return replacements.make(containerName, volumes.inheritedBy(template));
  }

  private Optional<Inspection> old() {
    return containers.find(notes.oldId());
  }

  private Optional<ContainerTemplate> template() {
    return notes.template().or(() -> old().map(replacements::templateOf));
  }

  /** Release 0.1.0 did not note it. In a rollback, the tag then has it. */
  private Optional<Digest> oldImage() {
    return notes.move().oldImage().or(this::taggedImage);
  }

  private Optional<Digest> taggedImage() {
    return images.find(notes.move().image().localName(), null).map(LocalImage::id);
  }

  private ContainerTemplate templateForRollback() {
    ContainerTemplate template =
        notes.template().orElseThrow(() -> new Superseded("removed the old container " + name));
    if (oldImage().flatMap(id -> images.find(id, null)).isEmpty()) {
      throw new AgentException(
          ErrorKind.NOT_FOUND,
          "the old image of container %s was removed during the update, and could not be pulled again; make %s pullable, or load it"
              .formatted(name, oldImage().map(Digest::toString).orElse("it")));
    }
    return template;
  }

  /** A container follows the name that it was created from, so it cannot be created from an id. */
  private void createOld() {
    ContainerTemplate template = templateForRollback();
    Reference tag = notes.move().image();
    Optional<Digest> tagged = taggedImage();
    Digest old = oldImage().orElseThrow(() -> new Removed("image " + tag.familiar()));
    if (tag.digest() != null || tagged.isEmpty() || images.haveSameContent(tagged.get(), old)) {
      create(name, template);
      return;
    }
    engine.images().tag(old, tag);
    try {
      create(name, template);
    } finally {
      engine.images().tag(tagged.get(), tag);
    }
  }

  private void removeOld(Inspection old) {
    stop(old);
    containers.remove(old);
    Mount.hidden(old.json().path("Mounts"))
        .forEach(volume -> engine.volumes().remove(volume.source()));
  }

  /**
   * Creates the replacement anew if it has an address that the engine chose, which only the stopped
   * container shows, or joins a replacement that was itself created anew.
   */
  private Inspection refreshed(Inspection next) {
    Optional<ContainerTemplate> template = template();
    List<String> networks =
        template
            .flatMap(each -> old().map(old -> Endpoints.withAssignedAddress(each.request(), old)))
            .orElse(List.of());
    if (networks.isEmpty() && !hasLostNeighbour(next)) {
      return next;
    }
    volumes.discard(next);
    return create(notes.nextName(), template.orElseThrow().withDynamicAddress(networks));
  }

  /**
   * Waits a moment for a loop around {@code docker run}, so that the two do not both restart it.
   */
  private boolean supervisorReplaces(String stoppedId) {
    return notes.maybeSupervised()
        && Deadline.after(SUPERVISOR_GRACE)
            .await(
                INTERVAL,
                () ->
                    current()
                        .filter(
                            other ->
                                !other.id().equals(stoppedId) && !other.state().equals("created"))
                        .isPresent());
  }

  private static boolean restarts(JsonNode policy) {
    return !Set.of("", "no").contains(Json.text(policy.path("Name")));
  }
}
