package io.github.dockerdigest.sync;

import io.github.dockerdigest.base.AgentException;
import io.github.dockerdigest.base.ErrorKind;
import io.github.dockerdigest.image.Digest;
import io.github.dockerdigest.image.ImageVersion;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.inventory.Container;
import io.github.dockerdigest.inventory.LocalImage;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.state.Event;
import io.github.dockerdigest.state.Update;
import io.github.dockerdigest.workload.Inventory;
import io.github.dockerdigest.workload.Selection;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code rollback}. */
public final class Rollback {
  private static final Logger LOG = LoggerFactory.getLogger(Rollback.class);

  private final Intervention intervention;
  private final Host host;
  private final Goal goal;

  public Rollback(Host host, Reference image) {
    this.intervention = Intervention.of(host, image);
    this.host = intervention.host();
    this.goal = intervention.goal();
  }

  /** Puts back the previous content, under the tag and in all that runs the present content. */
  public ImageReport goBack() {
    return intervention.reporting(
        () -> {
          Repairs.of(host, other -> !other.equals(goal.image())).messages().forEach(LOG::warn);
          MovePlan plan = new MovePlan(host, goal);
          Update update = interruptedRollback().orElseGet(() -> repairAndPlan(plan));
          host.carryOut(goal, update);
          Event event = update.event();
          return plan.requireNoRefusal(
              Stream.concat(
                      Stream.of("rolled back " + event.from() + " → " + event.to()),
                      update.moves().stream().map(move -> move.describe(true)))
                  .toList());
        });
  }

  /** Whoever repeats a command that was killed does not mean to go back twice. */
  private Optional<Update> interruptedRollback() {
    return host.state()
        .journal()
        .of(goal.image())
        .filter(update -> update.event().action() == Event.Action.ROLLED_BACK);
  }

  private Update repairAndPlan(MovePlan plan) {
    Repairs.repair(host, goal);
    if (goal.pin() != null) {
      throw new AgentException(
          ErrorKind.CONFIG,
          "%s is pinned to %s; change the pin instead"
              .formatted(goal.image().familiar(), goal.pin()));
    }
    Inventory inventory = Inventory.of(host.engine());
    if (!host.state().images().get(goal.image()).deployed().servicesBefore().isEmpty()) {
      inventory.requireServices();
    }
    Steps steps = new Steps(plan);
    host.images()
        .find(goal.image(), goal.policy().platform())
        .ifPresent(current -> addLocal(steps, current, inventory));
    inventory.following(goal.image()).forEach(service -> addService(steps, service));
    plan.requireProgress();
    if (steps.destinations.isEmpty()) {
      throw new AgentException(
          ErrorKind.NOT_FOUND,
          "this host keeps no earlier content of %s to go back to; pin an earlier digest from `docker-digest history`"
              .formatted(goal.image().familiar()));
    }
    Digest from = steps.withdraws.stream().findFirst().map(ImageVersion::digest).orElse(null);
    return Update.planned(
        intervention.event(Event.Action.ROLLED_BACK, from, steps.destinations.get(0), plan.moves()),
        steps.tags,
        plan.moves(),
        List.of(),
        steps.withdraws,
        goal.policy().safeguards());
  }

  private void addLocal(Steps steps, LocalImage current, Inventory inventory) {
    Goal all = Goal.of(host, goal.image(), goal.origin(), List.of(), Selection.EVERYTHING);
    RestartScope scope =
        new RestartScope(host, all.selecting(new WorkloadNames(all, inventory).resolved()));
    List<Container> selected =
        inventory.madeFrom(goal.names()).stream().filter(scope::includes).toList();
    LocalImage served = Serving.of(selected, host, goal).insteadOf(current).orElse(null);
    LocalImage previous = host.keeper().previous(goal.image(), current, served).orElse(null);
    if (previous == null) {
      return;
    }
    List<Container> moved =
        selected.stream()
            .filter(
                container ->
                    host.images()
                        .find(container.imageId(), goal.policy().platform())
                        .filter(image -> image.content().sameAs(current.content()))
                        .isPresent())
            .toList();
    goal.names()
        .forEach(name -> steps.tags.add(new Update.Retag(name, previous.id(), current.id())));
    steps.plan.add(moved);
    steps.withdraws.add(new ImageVersion(digest(current), current.content()));
    steps.destinations.add(digest(previous));
  }

  private void addService(Steps steps, Service service) {
    Reference before =
        host.state().images().get(goal.image()).deployed().servicesBefore().get(service.name());
    ServiceCheck check = new ServiceCheck(new Inquiry(host, goal));
    if (before != null
        && before.digest() != null
        && !service.digest().equals(Optional.of(before.digest()))
        && check.leads()
        && steps.plan.add(service, before)) {
      check.running(service).ifPresent(steps.withdraws::add);
      steps.destinations.add(before.digest());
    }
  }

  private Digest digest(LocalImage image) {
    Digest confirmed = host.state().images().get(goal.image()).observed().confirmed();
    return image.digestIn(goal.repository(), confirmed).orElse(image.id());
  }

  private record Steps(
      MovePlan plan,
      List<Update.Retag> tags,
      List<ImageVersion> withdraws,
      List<Digest> destinations) {
    Steps(MovePlan plan) {
      this(plan, new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }
  }
}
