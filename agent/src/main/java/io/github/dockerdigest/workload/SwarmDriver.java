package io.github.dockerdigest.workload;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.Deadline;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.EngineRefusal;
import io.github.dockerdigest.engine.Swarm;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.inventory.Service;
import io.github.dockerdigest.plan.Workload;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Changes the image in a service's spec, and leaves the replacing of its tasks to the swarm. */
final class SwarmDriver implements WorkloadDriver {
  private static final int ATTEMPTS = 10;
  private static final Duration PAUSE = Duration.ofMillis(100);

  private final Swarm swarm;
  private final Function<Repository, Optional<Credentials>> logins;

  SwarmDriver(Engine engine, Function<Repository, Optional<Credentials>> logins) {
    this.swarm = engine.swarm();
    this.logins = logins;
  }

  @Override
  public void replace(Workload move, HealthCheck gate) {
    SwarmNotes notes = new SwarmNotes(move);
    Repository repository = move.image().repository();
    SwarmWatch watch = new SwarmWatch(swarm, notes, notes.after(), gate.safeguards());
    edit(
        notes,
        service -> {
          // Where the swarm rolled it back while the agent was away, the watch says so.
          boolean tried =
              !notes.isUntouched(service) && service.updateState().startsWith("rollback");
          if (!service.image().equals(notes.after()) && !notes.isOverruled(service) && !tried) {
            swarm.setImage(service, notes.after(), logins.apply(repository), repository);
          }
        });
    watch.toTheEnd();
  }

  @Override
  public void restore(Workload move, HealthCheck gate) {
    SwarmNotes notes = new SwarmNotes(move);
    Service found = swarm.find(notes.id()).orElseThrow(notes::removed);
    if (notes.isOverruled(found)) {
      throw SwarmNotes.overruled(found);
    }
    if (notes.isUntouched(found)) {
      return;
    }
    SwarmWatch watch = new SwarmWatch(swarm, notes, notes.before(), gate.safeguards());
    edit(
        notes,
        service -> {
          if (service.image().equals(notes.before()) || notes.isOverruled(service)) {
            return;
          }
          if (service.previousImage().equals(notes.before())) {
            swarm.rollBack(service);
          } else {
            swarm.setImage(service, notes.before(), Optional.empty(), move.image().repository());
          }
        });
    watch.toTheEnd();
  }

  /** The swarm turns down a change to any version but the latest, and itself writes new ones. */
  private void edit(SwarmNotes notes, Consumer<Service> change) {
    for (int attempt = 1; ; attempt++) {
      try {
        swarm.find(notes.id()).ifPresent(change);
        return;
      } catch (EngineRefusal refusal) {
        if (attempt == ATTEMPTS || !refusal.reason().contains("update out of sequence")) {
          throw refusal;
        }
        Deadline.after(PAUSE).sleep(PAUSE);
      }
    }
  }
}
