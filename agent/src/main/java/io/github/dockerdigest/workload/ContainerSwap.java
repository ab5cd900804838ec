package io.github.dockerdigest.workload;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.base.ErrorCode;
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
 * The steps that pass a container's name from the old container to its replacement, and back. They
 * are for a container that neither systemd, Compose nor a swarm manages. Each step inspects the
 * engine first, so it can be repeated.
 */
final class ContainerSwap {
  private static final Logger LOG = LoggerFactory.getLogger(ContainerSwap.class);
  private static final Duration INTERVAL = Duration.ofMillis(25);
  private static final Duration SUPERVISOR_GRACE = Duration.ofSeconds(3);
  private static final Duration REMOVAL = Duration.ofSeconds(60);

  private final Containers containers;
  private final HostImages images;
  private final ContainerFactory factory;
  private final AnonymousVolumes volumes;
  private final ContainerNotes notes;
  private final String name;

  ContainerSwap(Engine engine, HostImages images, ContainerNotes notes) {

    this.containers = engine.containers();
    this.images = images;
    this.factory = new ContainerFactory(engine, images);
    this.volumes = new AnonymousVolumes(engine, notes);
    this.notes = notes;
    this.name = notes.workload().name();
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
  void replaceOld() {
    Inspection next = next();
    stopOld();
    if (supervisorReplaces(notes.oldId())) {
      return;
    }
    next = recreatedIfOutdated(next);
    current().filter(notes::isOld).ifPresent(old -> containers.rename(old, notes.oldName()));
    containers.rename(next, name);
  }

  /** Also clears the old container's restart policy, or a reboot would start both containers. */
  void stopOld() {
    old().ifPresent(this::stop);
    old()
        .filter(old -> restarts(old.json().at("/HostConfig/RestartPolicy")))
        .ifPresent(old -> containers.setRestartPolicy(old, Json.object().put("Name", "no")));
  }

  /** Whether a script or an interrupted run has already started the old image under this name. */
  boolean isRestored(Inspection replacement) {
    return replacement.running()
        && !Dependants.hasLostNamespace(replacement, containers)
        && (notes.workload().oldImage().isPresent() || old().isEmpty())
        && oldImage()
            .filter(id -> images.haveSameContent(replacement.container().imageId(), id))
            .isPresent();
  }

  /** Throws, before it stops anything, if the old container could not be restored. */
  void removeReplacement(Inspection replacement) {
    if (old().isEmpty()) {
      templateForRollback();
    }
    stop(replacement);
    if (!supervisorReplaces(replacement.id())) {
      volumes.discard(replacement);
    }
  }

  /** Gives the name back to the old container, recreating it if necessary. Starts nothing. */
  Inspection restore() {
    Optional<Inspection> current = current();
    Optional<Inspection> old = old();
    if (current.filter(other -> !notes.isOld(other)).isPresent()) {
      removeTemporary();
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
    discardNext();
    if (notes.autoRemove()) {
      removeTemporary();
    }
    return current().orElseThrow(() -> new Removed("container " + name));
  }

  /**
   * Recreates a {@code --rm} container that has exited, before the journal entry with its settings
   * is deleted.
   */
  void keepStopped(Inspection container) {
    Optional<Inspection> now = containers.find(container.id());
    if (now.filter(Inspection::running).isEmpty()) {
      now.ifPresent(this::stop);
      if (current().isEmpty()) {
        createOld();
      }
    }
  }

  /** Waits until the engine has removed a {@code --rm} container that has exited. */
  void awaitRemoval() {
    current().filter(container -> !container.running()).ifPresent(this::stop);
  }

  /**
   * Leaves a stopped container under the name. It shows the user that the workload is down, and the
   * user can remove it to give the workload up.
   */
  void createIfMissing() {
    if (current().isEmpty()) {
      containers.rename(next(), name);
    }
  }

  /**
   * Only warns if the engine cannot remove a container, as an error would block all later updates.
   */
  void removeTemporary() {
    if (current().isEmpty() && old().isPresent()) {
      // If rollback is disabled, this also cleans up after a swap that failed halfway.
      containers.rename(next(), name);
    }
    try {
      discardNext();
      containers.named(notes.oldName()).ifPresent(this::removeOld);
    } catch (EngineRefusal refusal) {
      if (!refusal.isForRemovedObject()) {
        LOG.warn("{}; remove it later", refusal.getMessage());
      }
    }
  }

  /** If the engine cannot start the replacement, the failure is attributed to its image. */
  void startNew(Inspection container, HealthCheck health) {
    try {
      start(container);
    } catch (EngineRefusal refusal) {
      throw refusal.isForRemovedObject()
          ? refusal
          : health.failure(container, "could not start: " + refusal.reason());
    }
  }

  /** Removes a container that can never start again, so that the next attempt recreates it. */
  void start(Inspection container) {
    try {
      containers.start(container);
    } catch (EngineRefusal refusal) {
      if (hasLostDependency(container)) {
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
          ErrorCode.ENGINE_TIMEOUT,
          "the engine did not remove the stopped %s within %s; see the engine's log"
              .formatted(container, deadline));
    }
  }

  private boolean hasLostDependency(Inspection container) {
    return notes
        .template()
        .filter(template -> factory.hasLostDependency(container, template))
        .isPresent();
  }

  private Inspection create(String containerName, ContainerTemplate template) {
    return factory.create(containerName, volumes.inheritedBy(template));
  }

  /** With {@code strategy: start-first}, the replacement may already be running. */
  private void discardNext() {
    containers.named(notes.nextName()).ifPresent(this::stop);
    containers.named(notes.nextName()).ifPresent(volumes::discard);
  }

  Optional<Inspection> old() {
    return containers.find(notes.oldId());
  }

  private Optional<ContainerTemplate> template() {
    return notes
        .nextTemplate()
        .or(() -> old().map(factory::templateOf))
        .map(next -> notes.workload().startsFirst() ? next.withoutAliases() : next);
  }

  /**
   * An update that version 0.1.0 began has no stored old image. In a rollback, the tag points at
   * it.
   */
  private Optional<Digest> oldImage() {
    return notes
        .workload()
        .oldImage()
        .or(() -> images.find(notes.workload().image().localName(), null).map(LocalImage::id));
  }

  private ContainerTemplate templateForRollback() {
    ContainerTemplate template =
        notes.template().orElseThrow(() -> new Superseded("removed the old container " + name));
    if (oldImage().flatMap(id -> images.find(id, null)).isEmpty()) {
      throw new AgentException(
          ErrorCode.OLD_IMAGE_LOST,
          "the old image of container %s was removed during the update, and could not be pulled again; make %s pullable, or load it"
              .formatted(name, oldImage().map(Digest::toString).orElse("it")));
    }
    return template;
  }

  private void createOld() {
    ContainerTemplate template = templateForRollback();
    Reference tag = notes.workload().oldName();
    Digest old = oldImage().orElseThrow(() -> new Removed("image " + tag.familiar()));
    images.withTagOn(old, tag, () -> create(name, template));
  }

  private void removeOld(Inspection old) {
    stop(old);
    factory.removeOld(old);
  }

  /**
   * Recreates the replacement in two cases. It may have been given the old container's dynamic IP
   * address as a fixed one, which shows only once the old container has stopped. Or it may share a
   * namespace with a container that was itself recreated.
   */
  private Inspection recreatedIfOutdated(Inspection next) {
    Optional<ContainerTemplate> template = template();
    List<String> networks =
        template
            .flatMap(each -> old().map(old -> Endpoints.withAssignedAddress(each.request(), old)))
            .orElse(List.of());
    if (networks.isEmpty() && !hasLostDependency(next)) {
      return next;
    }
    volumes.discard(next);
    return create(notes.nextName(), template.orElseThrow().withDynamicAddress(networks));
  }

  /**
   * Waits briefly for a shell loop around {@code docker run}, so that the loop and the agent do not
   * both restart the container.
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
