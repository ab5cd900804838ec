package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Decision;
import io.github.dockerdigest.plan.Reason;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.spec.Ensure;
import io.github.dockerdigest.state.Declared;
import io.github.dockerdigest.workload.Inventory;
import io.github.dockerdigest.workload.Selection;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Plans and applies one Puppet resource. */
public final class ResourceSync {
  private static final Set<ErrorKind> OUTAGES =
      Set.of(
          ErrorKind.UNREACHABLE, ErrorKind.TIMEOUT, ErrorKind.RATE_LIMITED, ErrorKind.BAD_RESPONSE);

  private final Host host;
  private final Resource resource;
  private final Goal goal;
  private final Set<String> warnings = new LinkedHashSet<>();

  public ResourceSync(Host host, Resource resource) {
    this.host = host;
    this.resource = resource;
    this.goal = resource.goal(host);
  }

  public Verdict plan(Prefetch standing) {
    try {
      Declared before = host.state().images().get(goal.image()).puppet();
      if (!resource.noop()) {
        declare(announced());
        repairOrphans();
      }
      if (host.state().journal().of(goal.image()).isPresent()) {
        return verdict(List.of("would finish an interrupted update"), null);
      }
      if (resource.isAbsent()) {
        return verdict(new Removal(host, goal).plan(resource.noop(), warnings::add), null);
      }
      Assessment found = assess(standing);
      if (!resource.noop() && hasNewPart(before)) {
        Canary.watch(host, goal.image());
        Fact.redeclare(host);
      }
      return verdict(changes(found, found.changes(false, List.of())), found);
    } catch (AgentException failure) {
      if (resource.noop() && EngineUnavailableException.isAbsence(failure)) {
        return verdict(
            List.of("would check " + goal.image().familiar() + " once Docker runs"), null);
      }
      return Verdict.failure(failure, List.copyOf(warnings));
    }
  }

  public Verdict apply() {
    try {
      return host.locked(this::converge);
    } catch (AgentException failure) {
      recordFact(failure);
      return Verdict.failure(failure, List.copyOf(warnings));
    }
  }

  private Verdict converge() {
    declare(announced());
    List<String> changes = new ArrayList<>();
    if (Repairs.repair(host, goal)) {
      changes.add(Repairs.DONE);
    }
    if (resource.isAbsent()) {
      changes.addAll(new Removal(host, goal).apply());
      declare(null);
      return verdict(changes, null);
    }
    Assessment found = assess(Prefetch.NONE);
    changes.addAll(changes(found, found.hasWork() ? new Updater(host, found).apply() : List.of()));
    // Were this lost, every run would announce the same change and refresh the subscribers.
    if (found.pull().isPresent() || !found.restartsHeld()) {
      found.tag().outcome().ifPresent(this::store);
    }
    requireNotOvertaken(changes, found.tag().decision());
    recordFact(null);
    return verdict(changes, found);
  }

  /** Once Puppet has planned a change, only a failure keeps it from refreshing the subscribers. */
  private void requireNotOvertaken(List<String> changes, Decision decision) {
    if (changes.isEmpty() && decision.status() == Status.HELD) {
      throw new AgentException(
          decision.reason() == Reason.QUARANTINED ? ErrorKind.UNHEALTHY : ErrorKind.CONFIG,
          "the update of %s was held back after this run had planned it (%s); nothing has changed, and the next run is quiet"
              .formatted(goal.image().familiar(), decision.detail()));
    }
  }

  private Assessment assess(Prefetch standing) {
    requireSomethingPromoted();
    Assessment found = postponedIfRefused(standing.of(resource).orElseGet(this::look));
    warnings.addAll(found.warnings());
    DockerComposeGuard.requireNoneLeftStale(found);
    if (found.tag().decision().spared() && found.tag().local() != null) {
      warnings.add("not updated: " + found.tag().decision().detail());
    }
    if (!resource.noop() && announced() == null) {
      // What the host has when Puppet first names it is no change.
      found.tag().localRelease().ifPresent(this::declare);
    }
    return found;
  }

  /** A registry's failure is only a warning where the host can go on with what it has. */
  private Assessment look() {
    Inventory inventory = inventory();
    Assessment found = Assessor.assess(host, goal, inventory);
    Optional<AgentException> error = found.error();
    try {
      new Puller(host, found).verify();
    } catch (EngineUnavailableException lost) {
      throw lost;
    } catch (AgentException unpullable) {
      error = Optional.of(unpullable);
      found = Assessor.assess(host.with(host.remote().fromCacheOnly()), goal, inventory);
    }
    boolean present = found.tag().local() != null || goal.selection().onlyServices();
    if (!present && goal.isDiscovered() && goal.pin() == null) {
      // A later resource may build it. If none does, docker::run pulls it.
      error.ifPresent(
          failure -> warnings.add("missing, and left to docker::run: " + failure.getMessage()));
      return found;
    }
    if (error.isPresent() && (resource.failOnError() || !present || !canWait(error.get()))) {
      throw error.get();
    }
    error.ifPresent(failure -> warnings.add("keeping what this host has: " + failure.getMessage()));
    return found;
  }

  /** Containers are listed only if their names do not find them, as that is slow on a busy host. */
  private Inventory inventory() {
    Inventory named = Inventory.of(host.engine(), goal.selection());
    return goal.related().composeProjects().isEmpty()
            && new WorkloadNames(goal, named).namesOfNoContainer().isEmpty()
        ? named
        : Inventory.of(
            host.engine(), goal.selection().and(new Selection(List.of(Selection.ALL), List.of())));
  }

  /**
   * A container that only {@code docker_compose} brings into the update must not fail the resource
   * by a refusal: Puppet would skip the project, and so never apply the edit that caused it.
   */
  private Assessment postponedIfRefused(Assessment found) {
    Selection asked = goal.selection();
    if (found.containersDue().stream()
            .allMatch(
                each -> asked.includes(each) || asked.containers().contains(each.composeService()))
        || found.containers().stream().anyMatch(Assessment.ContainerFinding::stale)) {
      return found;
    }
    try {
      new Updater(host, found).rehearse();
      return found;
    } catch (AgentException refusal) {
      if (refusal.kind() != ErrorKind.CONFIG) {
        throw refusal;
      }
      warnings.add("the update waits for a later run: " + refusal.getMessage());
      return found.postponed();
    }
  }

  /** Were this to succeed, what depends on it would pull the tag's latest by itself. */
  private void requireSomethingPromoted() {
    Declared declared = resource.declared();
    if (declared.staged()
        && declared.ensure().is(Ensure.State.PRESENT)
        && declared.wantsLocalImage()
        && host.engine().images().find(goal.image()).isEmpty()) {
      throw new AgentException(
          ErrorKind.CONFIG,
          "%s is missing, and its rollout has no digest for this host yet; wait for the canaries, or see Puppet Server's log"
              .formatted(goal.image().familiar()));
    }
  }

  /** A digest that is wrong stays wrong. One that an outage keeps away will come. */
  private boolean canWait(AgentException failure) {
    return goal.pin() == null || OUTAGES.contains(failure.kind());
  }

  /**
   * Subscribers also hear, once, of content that someone else has put under the tag, as soon as
   * they may restart on it.
   */
  private List<String> changes(Assessment found, List<String> work) {
    List<String> changes = new ArrayList<>(work);
    ImageVersion announced = announced();
    Optional<ImageVersion> local = found.tag().localRelease();
    if (found.pull().isEmpty()
        && !found.restartsHeld()
        && announced != null
        && local.isPresent()
        && !goal.ensure().is(Ensure.State.PRESENT)
        && !announced.sameAs(local.get())) {
      changes.add(
          0, announced.digest() + " → " + local.get().digest() + " (changed outside Puppet)");
    }
    return changes;
  }

  /** An update of an image that Puppet does not name has no resource to take it up. */
  private void repairOrphans() {
    Predicate<Reference> orphan = image -> host.state().images().get(image).puppet() == null;
    if (Repairs.areDue(host, orphan)) {
      warnings.addAll(host.locked(() -> Repairs.of(host, orphan)).messages());
    }
  }

  /** Whether the host's part in a staged rollout has changed, which the next facts must show. */
  private boolean hasNewPart(@Nullable Declared before) {
    return !Objects.equals(resource.declared().soak(), before == null ? null : before.soak())
        || !Objects.equals(
            goal.ensure().digest(), before == null ? null : before.ensure().digest());
  }

  private @Nullable ImageVersion announced() {
    Declared stored = host.state().images().get(goal.image()).puppet();
    return stored == null ? null : stored.announced();
  }

  private void declare(@Nullable ImageVersion announced) {
    host.state().ifPossible(() -> store(announced));
  }

  private void store(@Nullable ImageVersion announced) {
    Declared declared = resource.declared().announcing(announced);
    host.state().images().update(goal.image(), record -> record.with(declared));
  }

  private void recordFact(@Nullable AgentException failure) {
    if (resource.isAbsent() || failure instanceof EngineUnavailableException) {
      return;
    }
    try {
      Assessment now = Assessor.assess(host, goal, Inventory.of(host.engine()));
      Fact.record(
          host, List.of(ImageReport.of(now, false).after(List.of(), failure)), Fact.Scope.PUPPET);
    } catch (AgentException unseen) {
      // The verdict stands, and the next check mends the fact.
    }
  }

  private Verdict verdict(List<String> changes, @Nullable Assessment found) {
    warnings.addAll(host.state().warnings());
    return Verdict.of(
        changes,
        List.copyOf(warnings),
        found == null ? null : found.tag().localDigest(),
        found == null ? null : found.tag().remoteDigest());
  }
}
