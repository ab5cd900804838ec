package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.Lazy;
import io.github.dockerdigest.engine.EngineUnavailableException;
import io.github.dockerdigest.engine.Inspection;
import io.github.dockerdigest.engine.Task;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.plan.Status;
import io.github.dockerdigest.plan.Trials;
import io.github.dockerdigest.state.Declared;
import io.github.dockerdigest.state.ImageRecord;
import io.github.dockerdigest.state.Journal;
import io.github.dockerdigest.workload.Inventory;
import io.github.dockerdigest.workload.Selection;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the {@link Trials} of an image whose Puppet resource has a {@code soak}. */
final class Canary {
  /** One container or task. {@code since} is null unless it is healthy on the tag's content. */
  private record Pulse(@Nullable Instant since) {
    static final Pulse NONE = new Pulse(null);
  }

  private static final Logger LOG = LoggerFactory.getLogger(Canary.class);

  private final Host host;
  private final Selection selection;

  private Canary(Host host, Declared puppet) {
    this.host = host;
    this.selection =
        puppet.containers().isEmpty() && puppet.services().isEmpty()
            ? Selection.EVERYTHING
            : new Selection(puppet.containers(), puppet.services());
  }

  /** Looks at the engine, and asks no registry. It never fails: a look that is missed is safe. */
  static void watch(Host host, Reference image) {
    watch(host, List.of(host.state().images().get(image)));
  }

  static void watch(Host host, List<ImageRecord> records) {
    Supplier<Inventory> inventory = Lazy.of(() -> Inventory.of(host.engine()));
    for (ImageRecord record : records) {
      Declared puppet = record.puppet();
      try {
        if (puppet != null && puppet.soak() != null) {
          new Canary(host, puppet).record(record.image(), puppet.soak(), inventory.get());
        }
      } catch (AgentException failure) {
        LOG.debug("no look at {}: {}", record.image(), failure.getMessage());
        if (failure instanceof EngineUnavailableException) {
          return;
        }
      }
    }
  }

  /** In the middle of an update, neither the old content nor the new is to be judged. */
  private void record(Reference image, Duration soak, Inventory inventory) {
    if (!selection.services().isEmpty()) {
      inventory.requireServices();
    }
    Journal journal = host.state().journal();
    if (journal.of(image).isEmpty()) {
      Host offline = host.with(host.remote().fromCacheOnly());
      look(Assessor.assess(offline, Goal.of(host, image).selecting(selection), inventory))
          .filter(look -> journal.of(image).isEmpty())
          .ifPresent(look -> host.state().trials().update(image, known -> known.after(look, soak)));
    }
  }

  private Optional<Trials.Look> look(Assessment found) {
    TagFinding tag = found.tag();
    Digest local = tag.localDigest();
    if (local == null) {
      return Optional.empty();
    }
    List<Pulse> pulses =
        Stream.concat(
                found.containers().stream().flatMap(each -> pulse(each, found.goal().selection())),
                found.services().stream().flatMap(service -> pulses(service, local)))
            .toList();
    return Optional.of(
        new Trials.Look(
            tag.local() == null ? local : tag.local().content().fingerprint(),
            local,
            tag.decision().status() == Status.CURRENT ? tag.remoteDigest() : null,
            pulses.contains(Pulse.NONE)
                ? null
                : pulses.stream().map(Pulse::since).max(Comparator.naturalOrder()).orElse(null),
            host.now()));
  }

  /** A job that has ended well, or has not begun, says nothing, unless the resource names it. */
  private Stream<Pulse> pulse(Assessment.ContainerFinding found, Selection resolved) {
    if (!resolved.includes(found.container())) {
      return Stream.empty();
    }
    boolean named = resolved.names(found.container());
    return host.engine().containers().find(found.container().id()).stream()
        .filter(now -> named || now.running() || now.exitCode() != 0)
        .map(now -> isHealthy(now) && !found.stale() ? new Pulse(now.startedAt()) : Pulse.NONE);
  }

  private Stream<Pulse> pulses(ServiceFinding found, Digest local) {
    if (!selection.includes(found.service()) || found.service().isJob()) {
      return Stream.empty();
    }
    boolean settled =
        !found.service().isUpdating()
            && (!found.stale() || found.service().digest().equals(Optional.of(local)));
    return host.engine().swarm().tasks(found.service()).stream()
        .filter(Task::desired)
        .map(task -> settled && task.running() ? new Pulse(task.createdAt()) : Pulse.NONE);
  }

  private static boolean isHealthy(Inspection container) {
    String health = container.health();
    return container.state().equals("running") && (health.isEmpty() || health.equals("healthy"));
  }
}
