package io.github.dockerdigest.fleet;

import io.github.dockerdigest.resolve.Resolver;
import io.github.dockerdigest.state.State;
import java.time.Clock;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * Where a compiler's answers come from, by the settings of one moment.
 *
 * @param interval for how long a registry's answer is used
 * @param timeout for one image, or one query
 */
public record Sources(
    State state,
    Supplier<Resolver> resolver,
    Supplier<PuppetDb> puppetDb,
    Clock clock,
    Duration interval,
    Duration timeout) {}
