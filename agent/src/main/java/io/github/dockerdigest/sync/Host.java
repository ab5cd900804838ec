package io.github.dockerdigest.sync;

import io.github.dockerdigest.auth.Credentials;
import io.github.dockerdigest.base.Environment;
import io.github.dockerdigest.base.ShutdownGuard;
import io.github.dockerdigest.engine.Engine;
import io.github.dockerdigest.engine.PullProgress;
import io.github.dockerdigest.image.Platform;
import io.github.dockerdigest.image.Reference;
import io.github.dockerdigest.image.Repository;
import io.github.dockerdigest.resolve.Platforms;
import io.github.dockerdigest.resolve.Remote;
import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.state.Observed;
import io.github.dockerdigest.state.State;
import io.github.dockerdigest.state.Update;
import io.github.dockerdigest.workload.HostImages;
import io.github.dockerdigest.workload.ImageRetention;
import io.github.dockerdigest.workload.Rollout;
import io.github.dockerdigest.workload.UpdateImages;
import io.github.dockerdigest.workload.WorkloadDrivers;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The parts that one request works with.
 *
 * @param engines gives the engine, which some requests never need
 * @param door who is asking, for the history
 */
public record Host(
    Supplier<Engine> engines,
    State state,
    Remote remote,
    Options options,
    Environment environment,
    Clock clock,
    PullProgress progress,
    ShutdownGuard quiescence,
    String door) {

  /**
   * The settings that matter to the use cases.
   *
   * @param images followed even where no container uses them
   */
  public record Options(
      Policy policy, List<Reference> images, Duration pullTimeout, Duration lockTimeout) {}

  public Engine engine() {
    return engines.get();
  }

  public Resolver resolver() {
    return new Resolver(remote, state, clock);
  }

  public Host with(Remote other) {
    return new Host(engines, state, other, options, environment, clock, progress, quiescence, door);
  }

  public Host by(String other) {
    return new Host(
        engines, state, remote, options, environment, clock, progress, quiescence, other);
  }

  <T> T locked(Supplier<T> change) {
    return state.withHostLock(options.lockTimeout(), change);
  }

  HostImages images() {
    return new HostImages(engine(), state.documents());
  }

  /** {@code current} is the local image's platform. */
  Platforms platformsToPull(Goal goal, @Nullable Platform current) {
    Platform chosen = goal.policy().platform();
    return Platforms.firstOf(chosen == null ? engine().platformsToPull(current) : List.of(chosen));
  }

  ImageRetention keeper() {
    return new ImageRetention(engine(), images(), state.images());
  }

  WorkloadDrivers owners(Goal goal) {
    return new WorkloadDrivers(
        engine(),
        images(),
        new WorkloadDrivers.Tools(environment, goal.policy().unitPrefix(), logins(goal)));
  }

  /** A resource's own login is for its image's registry alone. */
  private Function<Repository, Optional<Credentials>> logins(Goal goal) {
    return repository ->
        remote.credentialsForEngine(
            repository, goal.login().filter(own -> repository.equals(goal.repository())));
  }

  void carryOut(Goal goal, Update update) {
    UpdateImages images = new UpdateImages(engine(), keeper(), logins(goal), options.pullTimeout());
    Rollout rollout = new Rollout(engine(), state, owners(goal), images, keeper());
    quiescence.protect("the update of " + goal.image().familiar(), () -> rollout.run(update));
  }

  Instant now() {
    return clock.instant().truncatedTo(ChronoUnit.MILLIS);
  }

  /** Records what a check saw. A state directory that cannot be written does not fail it. */
  void observe(Reference image, UnaryOperator<Observed> change) {
    state.ifPossible(() -> state.images().update(image, record -> record.observing(change)));
  }
}
