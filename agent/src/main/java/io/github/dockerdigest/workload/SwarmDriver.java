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

/** Changes the image in a service's spec. The swarm then replaces the tasks. */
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
  public void replace(Workload workload, HealthCheck health) {
    SwarmNotes notes = new SwarmNotes(workload);
    Repository repository = workload.image().repository();
    SwarmWatch watch = new SwarmWatch(swarm, notes, notes.after(), health);
    edit(
        notes,
        service -> {
          // If the swarm rolled the service back while the agent was not running, SwarmWatch
          // reports that.
          boolean tried =
              !notes.isUntouched(service) && service.updateState().startsWith("rollback");
          if (!service.image().equals(notes.after()) && !notes.isSuperseded(service) && !tried) {
            swarm.setImage(service, notes.after(), logins.apply(repository), repository);
          }
        });
    watch.awaitCompletion();
  }

  @Override
  public void restore(Workload workload, HealthCheck health) {
    SwarmNotes notes = new SwarmNotes(workload);
    Service found = swarm.find(notes.id()).orElseThrow(notes::removed);
    if (notes.isSuperseded(found)) {
      throw SwarmNotes.superseded(found);
    }
    if (notes.isUntouched(found)) {
      return;
    }
    SwarmWatch watch = new SwarmWatch(swarm, notes, notes.before(), health);
    edit(
        notes,
        service -> {
          if (service.image().equals(notes.before()) || notes.isSuperseded(service)) {
            return;
          }
          if (service.previousImage().equals(notes.before())) {
            swarm.rollBack(service);
          } else {
            swarm.setImage(
                service, notes.before(), Optional.empty(), workload.image().repository());
          }
        });
    watch.awaitCompletion();
  }

  /** Retries if the swarm changed the service's version between the read and the update. */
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
