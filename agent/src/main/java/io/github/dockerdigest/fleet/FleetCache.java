package io.github.dockerdigest.fleet;

import io.github.dockerdigest.image.Reference;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What the agent on a Puppet Server caches for catalog compilations: the digest of each tag, the
 * newest tag in each version range, and the PuppetDB data for staged rollouts.
 */
public record FleetCache(TagCache tags, NewestCache newest, Rollouts rollouts) {
  public static FleetCache resident(Supplier<Sources> sources) {
    return new FleetCache(
        new TagCache(sources, true), new NewestCache(sources, true), new Rollouts(sources));
  }

  public static FleetCache forOneRun(Supplier<Sources> sources) {
    return new FleetCache(
        new TagCache(sources, false), new NewestCache(sources, false), new Rollouts(sources));
  }

  /** The tags that catalogs have asked about. */
  public List<Reference> known() {
    return Stream.concat(tags.known().stream(), newest.known().stream()).toList();
  }

  public void expire(List<Reference> images) {
    tags.expire(images);
    newest.expire(images);
  }

  public void expire() {
    expire(known());
    rollouts.expire();
  }
}
