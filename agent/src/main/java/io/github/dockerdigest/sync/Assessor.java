package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.image.Content;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.plan.Decision;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.state.Declared;
import io.github.dockerdigest.workload.Inventory;
import io.github.dockerdigest.workload.Selection;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Observes one image and decides what is to be done. It changes nothing in the engine. */
final class Assessor {
  private final Host host;
  private final Goal goal;
  private final Inventory inventory;
  private final WorkloadNames names;
  private final DockerComposeGuard compose;
  private final Inquiry inquiry;
  private final RestartScope scope;
  private final Map<Digest, Optional<Content>> contents = new HashMap<>();
  private final List<String> warnings = new ArrayList<>();

  private Assessor(Host host, Goal wanted, Inventory inventory) {
    this.host = host;
    this.inventory = inventory;
    this.names = new WorkloadNames(wanted, inventory);
    Selection named = names.resolved();
    this.compose =
        new DockerComposeGuard(wanted.selecting(named), inventory.madeFrom(wanted.names()));
    this.goal = wanted.selecting(named.and(new Selection(compose.additions(), List.of())));
    this.inquiry = new Inquiry(host, goal);
    this.scope = new RestartScope(host, goal);
  }

  static Assessment assess(Host host, Goal goal, Inventory inventory) {
    Assessment found = new Assessor(host, goal, inventory).assess();
    if (goal.origin() == Goal.Origin.PUPPET
        || found.error().filter(error -> error.kind() == ErrorKind.UNAUTHORIZED).isEmpty()) {
      return found;
    }
    // Only Puppet has this image's password, so its last answer is the best that there is.
    Declared puppet = host.state().images().get(goal.image()).puppet();
    return puppet != null && puppet.ownLogin()
        ? new Assessor(host.with(host.remote().fromCacheOnly()), goal, inventory).assess()
        : found;
  }

  private Assessment assess() {
    Declared puppet = goal.puppet();
    if (goal.origin() == Goal.Origin.PUPPET
        ? !goal.selection().services().isEmpty()
        : goal.selection().onlyServices() && (puppet == null || !puppet.noContainers())) {
      inventory.requireServices();
    }
    List<Container> containers = inventory.madeFrom(goal.names());
    List<ServiceFinding> services = services(inventory.following(goal.image()));
    LocalImage local =
        host.images()
            .find(goal.image().localName(), goal.policy().platform(), containers)
            .orElse(null);
    if (goal.origin() == Goal.Origin.PUPPET) {
      warnings.addAll(names.warnings(local != null));
      compose
          .warning()
          .filter(any -> !goal.ensure().is(Ensure.State.PRESENT))
          .ifPresent(warnings::add);
    }
    if (local == null && containers.isEmpty() && isForServicesAlone(services)) {
      TagFinding summary = summary(services);
      return new Assessment(goal, summary, List.of(), List.of(), services, false, warnings);
    }
    TagFinding checked = new TagCheck(inquiry, local).run();
    Optional<TagFinding> untagged =
        local == null ? heldOnRunningImage(checked, containers) : Optional.empty();
    TagFinding tag = withinReach(untagged.orElse(checked));
    Optional<Decision> hold = tag.outcome().flatMap(inquiry.holds::onRestart);
    List<Assessment.ContainerFinding> found =
        containers.stream().map(container -> examine(container, tag, hold.isEmpty())).toList();
    boolean held =
        tag.decision().status() == Status.CURRENT
            && found.stream().anyMatch(Assessment.ContainerFinding::awaitsRestart);
    return new Assessment(
        goal,
        held ? hold.map(tag::with).orElse(tag) : tag,
        tagsToMove(tag, untagged.isPresent() ? goal.names() : goal.localTags()),
        found,
        services,
        hold.isPresent(),
        warnings);
  }

  /**
   * Nothing holds back a missing image. But if a prune has only taken the tag from an image that
   * still runs, the holds apply as before, and the tag goes back on the newest container's image.
   */
  private Optional<TagFinding> heldOnRunningImage(TagFinding missing, List<Container> containers) {
    ImageVersion target = missing.decision().target();
    if (target == null || goal.image().digest() != null) {
      return Optional.empty();
    }
    return containers.stream()
        .filter(container -> !container.stopped() && !scope.skips(container))
        .flatMap(container -> host.engine().containers().find(container.id()).stream())
        .max(Comparator.comparing(Inspection::createdAt))
        .flatMap(
            newest -> host.images().find(newest.container().imageId(), goal.policy().platform()))
        .filter(running -> !running.content().sameAs(target.content()))
        .map(running -> new TagCheck(inquiry, running).run())
        .filter(found -> found.decision().target() == null);
  }

  private List<ServiceFinding> services(List<Service> services) {
    if (services.isEmpty()) {
      return List.of();
    }
    ServiceCheck check = new ServiceCheck(inquiry);
    return services.stream().map(check::run).toList();
  }

  private boolean isForServicesAlone(List<ServiceFinding> services) {
    return goal.localTags().isEmpty()
        && ((goal.selection().onlyServices()
                && (goal.origin() == Goal.Origin.PUPPET || !services.isEmpty()))
            || services.stream()
                .anyMatch(
                    found ->
                        goal.origin() == Goal.Origin.SWEEP
                            || goal.selection().includes(found.service())));
  }

  /** With no local tag, the service that is furthest behind speaks for the image. */
  private TagFinding summary(List<ServiceFinding> services) {
    Platform platform = host.engine().info().platform();
    List<Status> worstFirst = List.of(Status.UNKNOWN, Status.OUTDATED, Status.HELD, Status.CURRENT);
    return services.stream()
        .min(Comparator.comparingInt(found -> worstFirst.indexOf(found.decision().status())))
        .map(
            worst ->
                new TagFinding(
                    null,
                    platform,
                    worst.decision().withoutTarget(),
                    worst.service().digest().orElse(null),
                    worst.remoteDigest(),
                    worst.error()))
        .orElseGet(
            () ->
                new TagFinding(
                    null,
                    platform,
                    Decision.local("no service here follows it"),
                    null,
                    null,
                    null));
  }

  /** Drops a pull that this run may not make. */
  private TagFinding withinReach(TagFinding tag) {
    if (tag.decision().target() == null) {
      return tag;
    }
    if (host.remote().offline()) {
      return tag.with(tag.decision().withoutTarget());
    }
    // A stranger may own the name of an image that was built here.
    return goal.isDiscovered() && goal.pin() == null && !wasPulled(tag)
        ? tag.with(tag.decision().leftAlone("it may have been built here, so name it to pull it"))
        : tag.with(compose.limit(tag.decision()));
  }

  private boolean wasPulled(TagFinding tag) {
    Digest digest = tag.localDigest();
    Digest confirmed = inquiry.observed.confirmed();
    LocalImage local = tag.local();
    if (local == null) {
      // A prune may have taken the tag of an image that Puppet has been following.
      return goal.puppet() != null && confirmed != null;
    }
    if (digest == null) {
      // `prune --all` takes the digest from an image that is in use, if it has another name.
      return confirmed != null
          && inquiry
              .remote
              .findPrevious(confirmed, tag.platform())
              .filter(known -> known.content().sameAs(local.content()))
              .isPresent();
    }
    if (digest.equals(confirmed)) {
      return true;
    }
    boolean known =
        host.engine().info().store().repoDigestProvesPull() || inquiry.remote.stillHas(digest);
    if (known) {
      host.observe(goal.image(), seen -> seen.confirming(digest));
    }
    return known;
  }

  private Assessment.ContainerFinding examine(
      Container container, TagFinding tag, boolean mayRestart) {
    LocalImage local = tag.local();
    ImageVersion target = tag.decision().target();
    boolean stale =
        local != null
            && !container.imageId().equals(local.id())
            && !local.content().sameAs(contentOf(container));
    boolean behind = target == null ? stale : !target.content().sameAs(contentOf(container));
    boolean due = behind && mayRestart && scope.includes(container);
    return new Assessment.ContainerFinding(container, stale, stale && scope.skips(container), due);
  }

  private @Nullable Content contentOf(Container container) {
    return contents.computeIfAbsent(container.imageId(), this::contentOf).orElse(null);
  }

  private Optional<Content> contentOf(Digest id) {
    Platform wanted = goal.policy().platform();
    Optional<LocalImage> image = host.images().find(id, wanted);
    if (image.isPresent() && image.get().blank()) {
      inquiry.remote.findPrevious(id, image.get().platformOr(wanted));
      return Optional.of(host.images().exact(image.get(), wanted).content());
    }
    return image.map(LocalImage::content);
  }

  private List<Reference> tagsToMove(TagFinding tag, List<Reference> names) {
    return tag.outcome().stream()
        .flatMap(
            outcome ->
                names.stream()
                    .filter(
                        name ->
                            host.images()
                                .find(name, goal.policy().platform())
                                .filter(image -> image.content().sameAs(outcome.content()))
                                .isEmpty()))
        .toList();
  }
}
