package io.github.dockerdigest.fleet;

import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.state.State;
import java.time.Clock;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * What the agent on a Puppet Server needs to query registries and PuppetDB, built from the current
 * settings.
 *
 * @param interval how long a resolved digest is cached
 * @param timeout for one image, or one query
 */
public record Sources(
    State state,
    Supplier<Resolver> resolver,
    Supplier<PuppetDb> puppetDb,
    Clock clock,
    Duration interval,
    Duration timeout) {}
