package io.github.dockerdigest.fleet;

import java.util.function.Supplier;

/** The data that an agent caches for the catalogs that are compiled on its host. */
public record FleetCache(TagCache tags, Rollouts rollouts) {
  public static FleetCache resident(Supplier<Sources> sources) {
    return new FleetCache(new TagCache(sources, true), new Rollouts(sources));
  }

  public static FleetCache forOneRun(Supplier<Sources> sources) {
    return new FleetCache(new TagCache(sources, false), new Rollouts(sources));
  }

  public void expire() {
    tags.expire(tags.known());
    rollouts.expire();
  }
}
