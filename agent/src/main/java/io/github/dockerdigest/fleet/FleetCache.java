package io.github.dockerdigest.fleet;

import java.util.function.Supplier;

/** All that an agent remembers for the catalogs that are compiled on its host. */
public record FleetCache(Tags tags, Rollouts rollouts) {
  public static FleetCache resident(Supplier<Sources> sources) {
    return new FleetCache(new Tags(sources, true), new Rollouts(sources));
  }

  public static FleetCache forOneRun(Supplier<Sources> sources) {
    return new FleetCache(new Tags(sources, false), new Rollouts(sources));
  }

  public void expire() {
    tags.expire(tags.known());
    rollouts.expire();
  }
}
