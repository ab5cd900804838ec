package io.github.dockerdigest.fleet;

import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.state.State;
import java.time.Clock;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * The dependencies of the compiler's lookups, built from the current settings.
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
